"""One reason for failure, and what it accounts for."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from tokcert.judging.plan import Selection
from tokcert.judging.results import Difference
from tokcert.storage.canonical import StoredText

Basis = Literal["fault", "rule", "state", "refusal", "unknown"]


class Stage(TypedDict):
    name: str
    text: StoredText
    expected: Any
    actual: Any


@dataclass(eq=False)
class Cause:
    rule: str | None
    """Named only on evidence."""
    explanation: str
    failures: list[Difference]
    fault: str | None = None
    """The catalogued fault that gives the same wrong answers."""
    matches_in_part: bool = False
    """Some of the answers are not that fault's."""
    suspects: list[str] = field(default_factory=list)
    """Rules that may be at fault, the likeliest first."""
    is_refusal: bool = False
    depends_on_state: bool = False
    example: Difference | None = None
    """The failure that an experiment was made on, if one was."""
    rerun: Selection | None = None
    """What to run for the example to fail, where its case alone may not do."""
    stage: Stage | None = None
    """The first that differs, if the adapter shows its stages."""

    @property
    def basis(self) -> Basis:
        if self.depends_on_state:
            return "state"
        if self.is_refusal:
            return "refusal"
        if self.fault:
            return "fault"
        return "rule" if self.rule else "unknown"

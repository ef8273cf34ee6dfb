"""One reason for failure, and what it accounts for."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from tokcert.judging.plan import Selection
from tokcert.reports.types import Basis, Finding

Failure = TypeVar("Failure")


@dataclass(eq=False)
class Cause(Generic[Failure]):
    rule: str | None
    """Named only on evidence."""
    explanation: str
    failures: list[Failure]
    """For `run`, the failed checks. For `compare`, a few shrunk texts."""
    fault: str | None = None
    """The catalogued fault that gives the same wrong answers."""
    matches_in_part: bool = False
    """Some of the answers are not that fault's."""
    suspects: list[str] = field(default_factory=list)
    """Rules that may be at fault, the likeliest first."""
    is_refusal: bool = False
    depends_on_state: bool = False
    example: Failure | None = None
    """The failure that an experiment was made on, if one was."""
    rerun: Selection | None = None
    """What to run for the example to fail, where its case alone may not do."""

    @property
    def basis(self) -> Basis:
        if self.depends_on_state:
            return "state"
        if self.is_refusal:
            return "refusal"
        if self.fault:
            return "fault"
        return "rule" if self.rule else "unknown"

    def finding(self, rule_text: str | None) -> Finding:
        return Finding(
            basis=self.basis,
            rules=[self.rule] if self.rule else [],
            suspects=self.suspects,
            rule_text=rule_text,
            fault=self.fault,
            explanation=self.explanation,
        )

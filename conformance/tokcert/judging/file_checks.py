"""Checks that are made on a model's files, with no adapter: those of `audit` and `diff`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from tokcert.judging.outcomes import Reason
from tokcert.storage.canonical import digest_of

_DIGEST_LENGTH = 12


class Statement(TypedDict):
    """What one file says."""

    side: str | None
    """Which of two models it belongs to."""
    file: str
    key: str
    value: str


@dataclass(frozen=True)
class FileCheck:
    rule: str
    outcome: Literal["passed", "failed", "known"] | Reason
    explanation: str = ""
    statements: Sequence[Statement] = ()
    """The one to change comes first."""
    example: Any = None
    """As a report has it."""
    evidence: Any = None
    """All that differs, where the statements show only a part."""

    @property
    def case(self) -> str:
        return f"files/{self.rule.partition('.')[2]}"

    @property
    def pin(self) -> str:
        """How a file of known failures names it. A file may be renamed, and a value not."""
        values = [self.evidence, *(one["value"] for one in self.statements)]
        return f"{self.rule} {self.statements[0]['key']} {digest_of(values)[:_DIGEST_LENGTH]}"

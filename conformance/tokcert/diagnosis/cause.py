"""One reason for failure, and what it accounts for."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from tokcert.reports.types import Finding

Failure = TypeVar("Failure")


@dataclass(eq=False)
class Cause(Generic[Failure]):
    rule: str | None
    explanation: str
    failures: list[Failure]
    """For `run`, the failed checks. For `compare`, a few shrunk texts."""
    fault: str | None = None
    """The catalogued fault that gives the same wrong answers."""

    def finding(self, rule_text: str | None) -> Finding:
        return Finding(
            rules=[self.rule] if self.rule else [],
            rule_text=rule_text,
            fault=self.fault,
            explanation=self.explanation,
        )

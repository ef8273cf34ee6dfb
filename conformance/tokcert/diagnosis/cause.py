"""One reason for failure, and the checks that it accounts for."""

from dataclasses import dataclass

from tokcert.judging.results import Difference


@dataclass(eq=False)
class Cause:
    rule: str | None
    explanation: str
    failures: list[Difference]
    fault: str | None = None
    """The catalogued fault that gives the same wrong answers."""

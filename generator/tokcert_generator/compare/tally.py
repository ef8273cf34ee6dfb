"""What a comparison found."""

from collections import Counter
from dataclasses import dataclass, field

from tokcert_generator.compare.pairing import Observation

IDS, IN_COMPANY, UNEXAMINED = "ids", "in company", "not examined"
_EXAMPLES = 5


@dataclass(eq=False)
class Cause:
    kind: str
    """`IDS`, `IN_COMPANY`, `UNEXAMINED`, or the kind of an AdapterError."""
    first: int = 0
    """The first document that has it."""
    rule: str | None = None
    is_exact_only: bool = False
    fault: str | None = None
    documents: int = 0
    tokens: int = 0
    examples: list[Observation] = field(default_factory=list)
    """Shrunk."""
    witnesses: set[str] = field(default_factory=set)
    """What documents shrank to. Taking these out of another shows whether it has this cause."""

    def add_example(self, seen: Observation) -> None:
        if len(self.examples) < _EXAMPLES and all(seen.text != one.text for one in self.examples):
            self.examples.append(seen)


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    causes: list[Cause] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_interrupted: bool = False
    is_cut_short: bool = False

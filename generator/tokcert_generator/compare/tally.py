"""What a comparison found."""

from collections import Counter
from dataclasses import dataclass, field

from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.no_answer import EXPLANATIONS
from tokcert_generator.compare.side_by_side import Observation

IDS, DEPENDS_ON_STATE, NOT_EXAMINED = "ids", "in company", "not examined"
_EXAMPLES = 5
_EXPLANATIONS = {kind: f"{text}." for kind, text in EXPLANATIONS.items()} | {
    IDS: "No catalogued fault gives these answers, so no rule is named.",
    DEPENDS_ON_STATE: "Asked alone, this text is not answered in the same wrong way. Look for "
    "state that is kept between texts.",
    NOT_EXAMINED: "These were not examined, since so much differs. Some may be exact only. Fix "
    "the other causes, and compare again.",
}


@dataclass(eq=False)
class CauseTally:
    """A cause, and how much of the corpus has it."""

    cause: Cause
    kind: str = IDS
    """Or `DEPENDS_ON_STATE`, `NOT_EXAMINED`, or the kind of an AdapterError."""
    is_exact_only: bool = False
    first: int = 0
    """The first document that has it."""
    documents: int = 0
    tokens: int = 0
    examples: list[Observation] = field(default_factory=list)
    """Shrunk."""
    triggers: set[str] = field(default_factory=set)
    """What documents shrank to. Taking these out of another shows whether it has this cause."""

    @classmethod
    def without_rule(cls, kind: str) -> "CauseTally":
        is_state = kind == DEPENDS_ON_STATE
        return cls(Cause(None, _EXPLANATIONS[kind], [], depends_on_state=is_state), kind)

    def add_example(self, seen: Observation) -> None:
        examples = self.examples
        if len(examples) < _EXAMPLES and all(seen.text != one.text for one in examples):
            examples.append(seen)


@dataclass
class Tally:
    """Of one source of documents, on one model."""

    counts: Counter[str] = field(default_factory=Counter)
    causes: list[CauseTally] = field(default_factory=list)

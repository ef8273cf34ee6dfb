"""Whether an adapter has a catalogued fault, judged on the inputs that the fault gets wrong."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tokcert.diagnosis.cause import Cause
from tokcert.judging.results import Difference

# A second bug changes some of a fault's answers, and now and then hides one. So neither is exact.
_LEAST_SAME_ANSWERS = 0.6
_MOST_PASSES = 0.05


@dataclass
class Evidence:
    """How the adapter does on those inputs."""

    failed: int = 0
    passed: int = 0
    same_answers: int = 0
    """Of the failures for which the fault's own answer is known."""
    other_answers: int = 0

    @property
    def likeness(self) -> float:
        return self.same_answers / max(1, self.same_answers + self.other_answers)

    @property
    def fits(self) -> bool:
        return self.likeness >= _LEAST_SAME_ANSWERS and self.passed <= _MOST_PASSES * self.failed


class Candidate(NamedTuple):
    fault: str
    rule: str
    symptom: str
    evidence: Sequence[Evidence]
    """One for each part of the adapter that may have code of its own."""
    breadth: int = 0
    """How much the fault does in all, checked here or not."""
    fails_own_case: bool = False
    """A case that cites its rule is among the failures."""

    @property
    def strength(self) -> tuple[float, bool, int, int]:
        """Of two that explain as much, the likelier fails its own cases, or does less elsewhere."""
        fitting = [part for part in self.evidence if part.fits]
        explained = sum(part.failed * part.likeness**2 - part.passed for part in fitting)
        same_answers = sum(part.same_answers for part in fitting)
        return explained, self.fails_own_case, same_answers, -self.breadth

    @property
    def is_flawless(self) -> bool:
        """Where it fits, it does so without exception."""
        return not any(part.passed or part.other_answers for part in self.evidence if part.fits)


def likeliest(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The strongest of those that fit. Several, where the evidence cannot tell them apart."""
    fitting = [one for one in candidates if any(part.fits for part in one.evidence)]
    strongest = max((one.strength for one in fitting), default=None)
    return [one for one in fitting if one.strength == strongest]


def cause_of(strongest: Sequence[Candidate], failures: list[Difference]) -> Cause:
    """Faults of several rules that fit equally well name none of them."""
    best, rules = strongest[0], list(dict.fromkeys(one.rule for one in strongest))
    in_part = not best.is_flawless
    if len(rules) == 1:
        return Cause(best.rule, best.symptom, failures, best.fault, matches_in_part=in_part)
    symptoms = " Or: ".join(one.symptom for one in strongest[:2])
    explanation = f"Several known faults give these answers. {symptoms}"
    return Cause(None, explanation, failures, matches_in_part=in_part, suspects=rules)

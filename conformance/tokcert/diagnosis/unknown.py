"""Causes for wrong answers that match no catalogued fault."""

from dataclasses import dataclass

from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.smallest_case import CaseSizes
from tokcert.judging.results import Difference
from tokcert.suite.model import Model
from tokcert.suite.suite import Suite

_EXPLANATION = "No known fault gives these answers. The rule is that of the smallest failing case."
_FEW_KINDS = 2
_ALGORITHMS = {"WordPiece", "BPE", "Unigram", "SentencePiece"}


def group_unknown(
    failures: list[Difference], sizes: CaseSizes, suite: Suite
) -> list[Cause[Difference]]:
    """The smallest failing case names a cause, which takes every failure that it could explain."""
    causes = []
    while failures:
        rule = sizes.smallest_rule(failures)
        seeds = [failure for failure in failures if sizes.rule_of(failure) == rule]
        # Where plain ids are wrong, those are what chose the rule.
        seeds = [seed for seed in seeds if not seed.batch.needs] or seeds
        reach = _Reach.of(seeds, failures, suite)
        taken: list[Difference] = []
        left: list[Difference] = []
        for failure in failures:
            is_taken = sizes.rule_of(failure) == rule or reach.includes(failure)
            (taken if is_taken else left).append(failure)
        causes.append(Cause(rule, _EXPLANATION, taken))
        failures = left
    return causes


@dataclass(frozen=True)
class _Reach:
    """What all of a rule's failures have in common. Another must have it to share their cause."""

    suite: Suite
    aspects: set[str]
    needs: set[str]
    triggers: set[str]
    """The kinds of character that set the bug off. Empty if any text can."""
    models: set[str]
    has_sweeps: bool

    @classmethod
    def of(cls, seeds: list[Difference], failures: list[Difference], suite: Suite) -> "_Reach":
        failing = [suite.models[key] for key in {seed.batch.slot.model for seed in seeds}]
        triggers = _triggers(seeds, suite)
        return cls(
            suite,
            aspects={seed.aspect for seed in seeds},
            needs=set.intersection(*(set(seed.batch.needs) for seed in seeds)),
            triggers=triggers,
            models=_alike_models(failing, suite, is_narrow=bool(triggers)),
            has_sweeps=_can_fail_sweeps(failing, failures),
        )

    def includes(self, failure: Difference) -> bool:
        follows_from_ids = "ids" in self.aspects and failure.aspect != "refusal"
        return (
            (self.has_sweeps or not failure.is_swept)
            and (failure.aspect in self.aspects or follows_from_ids)
            and failure.batch.slot.model in self.models
            and self.needs <= {*failure.batch.needs}
            and (not self.triggers or bool(self.triggers & _kinds(failure, self.suite)))
        )


def _triggers(seeds: list[Difference], suite: Suite) -> set[str]:
    """A bug that only certain characters set off leaves other text alone."""
    seed_kinds = [_kinds(seed, suite) for seed in seeds]
    kinds = set[str]().union(*seed_kinds)
    return kinds if all(seed_kinds) and len(kinds) <= _FEW_KINDS else set()


def _alike_models(failing: list[Model], suite: Suite, *, is_narrow: bool) -> set[str]:
    if all(model.profile.endswith("-robustness") for model in failing):
        # An odd file says nothing about ordinary ones.
        return {model.key for model in failing}
    steps = set.intersection(*(set(model.components) for model in failing))
    if not is_narrow and any(model.is_stock for model in failing):
        # A stock model has many steps, and tiny models have each without the others.
        steps &= _ALGORITHMS
    return {key for key, model in suite.models.items() if steps <= set(model.components)}


def _can_fail_sweeps(failing: list[Model], failures: list[Difference]) -> bool:
    """A bug that passes a stock model's sweeps is not what fails another model's."""
    stock = {model.key for model in failing if model.is_stock}
    return not stock or any(f.is_swept and f.batch.slot.model in stock for f in failures)


def _kinds(failure: Difference, suite: Suite) -> set[str]:
    """The general categories of the input's characters outside printable ASCII."""
    points = [failure.index] if failure.is_swept else map(ord, set(failure.text))
    return {suite.characters[point].category for point in points if not 0x20 <= point < 0x7F}

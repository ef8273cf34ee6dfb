"""Causes for wrong answers that match no catalogued fault."""

from collections.abc import Callable

from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.smallest_case import CaseSizes
from tokcert.judging.results import Difference
from tokcert.suite import Suite

_EXPLANATION = "No known fault gives these answers. The rule is that of the smallest failing case."
_FEW_KINDS = 2
_ALGORITHMS = {"WordPiece", "BPE", "Unigram", "SentencePiece"}


def group_unknown(failures: list[Difference], sizes: CaseSizes, suite: Suite) -> list[Cause]:
    """The smallest failing case names a cause, which takes every failure that it could explain."""
    causes = []
    while failures:
        rule = sizes.smallest_rule(failures)
        seeds = [failure for failure in failures if sizes.rule_of(failure) == rule]
        # Where plain ids are wrong, those are what chose the rule.
        seeds = [seed for seed in seeds if not seed.batch.needs] or seeds
        could_explain = _reach_of(seeds, failures, suite)
        taken: list[Difference] = []
        left: list[Difference] = []
        for failure in failures:
            is_taken = sizes.rule_of(failure) == rule or could_explain(failure)
            (taken if is_taken else left).append(failure)
        causes.append(Cause(rule, _EXPLANATION, taken))
        failures = left
    return causes


def _reach_of(
    seeds: list[Difference], failures: list[Difference], suite: Suite
) -> Callable[[Difference], bool]:
    """What all of a rule's failures have in common, another must have to share their cause."""
    needs = set.intersection(*(set(seed.batch.needs) for seed in seeds))
    aspects = {seed.aspect for seed in seeds}
    # A bug that only certain characters set off leaves other text alone.
    seed_kinds = [_kinds(seed, suite) for seed in seeds]
    kinds = set().union(*seed_kinds)
    is_narrow = all(seed_kinds) and len(kinds) <= _FEW_KINDS
    failing = [suite.models[key] for key in {seed.batch.slot.model for seed in seeds}]
    steps = set.intersection(*(set(model.components) for model in failing))
    if not is_narrow and any(model.is_stock for model in failing):
        # A stock model has many steps, and tiny models have each without the others.
        steps &= _ALGORITHMS
    models = {key for key, model in suite.models.items() if steps <= set(model.components)}
    if all(model.profile.endswith("-robustness") for model in failing):
        # An odd file says nothing about ordinary ones.
        models = {model.key for model in failing}
    # A bug that passes a stock model's sweeps is not what fails another model's.
    stock = {model.key for model in failing if model.is_stock}
    fails_sweeps = not stock or any(f.is_swept and f.batch.slot.model in stock for f in failures)

    def could_explain(failure: Difference) -> bool:
        if failure.is_swept and not fails_sweeps:
            return False
        is_alike = failure.aspect in aspects or ("ids" in aspects and failure.aspect != "refusal")
        if not (
            is_alike and failure.batch.slot.model in models and needs <= {*failure.batch.needs}
        ):
            return False
        return not is_narrow or not kinds.isdisjoint(_kinds(failure, suite))

    return could_explain


def _kinds(failure: Difference, suite: Suite) -> set[str]:
    """The general categories of the input's characters outside printable ASCII."""
    points = [failure.index] if failure.is_swept else map(ord, set(failure.text))
    return {suite.characters[point].category for point in points if not 0x20 <= point < 0x7F}

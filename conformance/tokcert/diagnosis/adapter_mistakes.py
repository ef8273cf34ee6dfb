"""Mistakes in how an adapter calls its library, which change nearly every answer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable

from tokcert.diagnosis.cause import Cause
from tokcert.judging.results import Difference, Results
from tokcert.suite.suite import Suite

_NEARLY_ALL = 0.8
_FEWEST_INPUTS = 8
_SAMPLE = 200
_ONLY_WHEN_ASKED = "0233.only-when-asked"

Ids = list[int]


def _wrapping(expected: Ids, actual: Ids) -> Hashable:
    for start in range(min(3, len(actual) - len(expected) + 1)):
        if actual[start : start + len(expected)] == expected:
            return tuple(actual[:start]), frozenset(actual[start + len(expected) :])
    return None


def _shift(expected: Ids, actual: Ids) -> Hashable:
    shifts = {wrong - right for right, wrong in zip(expected, actual, strict=False)}
    return shifts.pop() if len(shifts) == 1 and len(expected) == len(actual) else None


_WRAPPED = (
    "The right ids come with extra ones around them. With add_special_tokens false, the adapter "
    "must ask its library for no [CLS], [SEP], <s>, </s> or padding."
)
_CONSTANT = "The answer is the same whatever the text. Does the adapter call the tokenizer?"
_PATTERNS: dict[str, Callable[[Ids, Ids], Hashable]] = {
    _WRAPPED: _wrapping,
    "Every id is off by the same amount. Ids count from 0, in the file's own order.": _shift,
    _CONSTANT: lambda expected, actual: tuple(actual),
}


def find_adapter_mistakes(
    failures: list[Difference], results: Results, suite: Suite
) -> tuple[list[Cause], list[Difference]]:
    """Until it is fixed nothing else can be learnt, so a mistake takes its format's failures."""
    wrong = defaultdict(list)
    for failure in failures:
        if failure.aspect == "ids" and failure.error is None and not failure.batch.needs:
            wrong[failure.batch.slot.model].append(failure)
    explanations: dict[str, str] = {}
    failing = mostly_failing_models([f for answers in wrong.values() for f in answers], results)
    answered = {slot.model for slot, counts in results.counts.items() if counts["passed"]}
    others = (suite.models[key] for key in answered.difference(failing))
    working = {model.format for model in others if model.is_stock}
    for model in (suite.models[key] for key in failing):
        found = _pattern_of(wrong[model.key]) if model.is_stock else None
        # An adapter that is right on other models does call its tokenizer.
        if found and not (found == _CONSTANT and model.format in working):
            explanations.setdefault(model.format, found)
    taken = defaultdict(list)
    for failure in failures:
        taken[explanations.get(suite.models[failure.batch.slot.model].format)].append(failure)
    causes = [_cause(found, members, suite) for found, members in taken.items() if found]
    return causes, taken[None]


def _cause(explanation: str, failures: list[Difference], suite: Suite) -> Cause:
    rules = {suite.main_rule(failure.batch.slot.case) for failure in failures}
    is_unasked = explanation == _WRAPPED and _ONLY_WHEN_ASKED in rules
    return Cause(_ONLY_WHEN_ASKED if is_unasked else None, explanation, failures)


def mostly_failing_models(failures: list[Difference], results: Results) -> list[str]:
    """The models on which these failures are nearly all of the checks on plain ids."""
    failed: Counter[str] = Counter()
    for failure in failures:
        failed[failure.batch.slot.model] += 0 if failure.batch.needs else failure.count
    ran: Counter[str] = Counter()
    for slot, counts in results.counts.items():
        ran[slot.model] += 0 if slot.feature else counts["passed"] + counts["failed"]
    return [model for model, count in failed.items() if count and count >= _NEARLY_ALL * ran[model]]


def _pattern_of(failures: list[Difference]) -> str | None:
    # Written inputs come first, and vary more than a sweep's.
    sample = list({tuple(f.expected): f for f in failures[:_SAMPLE] if f.expected}.values())
    for explanation, pattern in _PATTERNS.items() if len(sample) >= _FEWEST_INPUTS else ():
        seen = Counter(pattern(failure.expected, failure.actual) for failure in sample)
        commonest, count = seen.most_common(1)[0]
        if commonest is not None and count >= _NEARLY_ALL * len(sample):
            return explanation
    return None

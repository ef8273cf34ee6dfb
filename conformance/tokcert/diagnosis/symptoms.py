"""Saying what was seen, where the cause is not known."""

from collections import Counter

from tokcert.console.text import counted
from tokcert.formats.vocabulary import UNKNOWN_TOKENS
from tokcert.judging.results import Difference, Results
from tokcert.suite.suite import Suite

_SAMPLE = 100
_MOST = 0.8
_CUT_ELSEWHERE = "The tokens spell the same text, cut in other places."
_SPELLINGS = {
    -1: "The tokens spell less text: something is dropped.",
    0: "The tokens spell other text of the same length.",
    1: "The tokens spell more text: something is added or kept.",
}


def describe_wrong_answers(failures: list[Difference], results: Results, suite: Suite) -> str:
    """How much fails, where, and whether the tokens still spell the same text."""
    aspect = Counter(failure.aspect for failure in failures).most_common(1)[0][0]
    models = Counter(failure.batch.slot.model for failure in failures)
    failed = sum(failure.count for failure in failures)
    tallies = (counts for slot, counts in results.counts.items() if slot.model in models)
    ran = sum(counts["passed"] + counts["failed"] for counts in tallies)
    what = {"refusal": "A broken file is accepted", "decoded": "Wrong decoded text"}.get(
        aspect, f"Wrong {aspect}"
    )
    where = next(iter(models)) if len(models) == 1 else counted(len(models), "model")
    sentences = [f"{what} in {failed:,} of {counted(ran, 'check')} on {where}."]
    if needs := set.intersection(*({*failure.batch.needs} for failure in failures)) - {aspect}:
        sentences.append(f"All of them use {' and '.join(sorted(needs))}.")
    if aspect == "ids" and (spelling := _spelling(failures, suite)):
        sentences.append(spelling)
    return " ".join(sentences)


def _spelling(failures: list[Difference], suite: Suite) -> str | None:
    """On one model, since reading a vocabulary takes a while."""
    wrong = [failure for failure in failures if failure.aspect == "ids"]
    key = Counter(failure.batch.slot.model for failure in wrong).most_common(1)[0][0]
    wrong = [failure for failure in wrong if failure.batch.slot.model == key]
    sample = wrong[:: -(-len(wrong) // _SAMPLE)]
    model = suite.models[key]
    vocabulary = suite.vocabulary(model)
    prefix = model.options.get("continuation_prefix", "##" * ("WordPiece" in model.components))

    def change(failure: Difference) -> str:
        right, actual = vocabulary.spell(failure.expected), vocabulary.spell(failure.actual)
        if None in actual:
            return "Some ids are not in the vocabulary."
        if sum(map(_is_unknown, right)) != sum(map(_is_unknown, actual)):
            return "The answers differ in what is unknown."
        before, after = (
            "".join((token or "").removeprefix(prefix) for token in side)
            for side in (right, actual)
        )
        if before == after:
            return _CUT_ELSEWHERE
        return _SPELLINGS[(len(after) > len(before)) - (len(after) < len(before))]

    commonest, count = Counter(map(change, sample)).most_common(1)[0]
    return commonest if count >= _MOST * len(sample) else None


def _is_unknown(token: str | None) -> bool:
    return token in UNKNOWN_TOKENS

"""Whether two unigram answers differ only by rounding (rules 0210.ties and 0240.exact-ties)."""

import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from tokcert.console.text import first_difference
from tokcert.formats.vocabulary import Vocabulary
from tokcert.judging.unknown_runs import unknown_run_lengths
from tokcert.suite.model import Model

TIES = "0210.ties"
_FLOAT32_DIGITS = 24
_REMEMBERED_PAIRS = 64
# What an unknown character adds to the running total, beyond the lowest score.
_UNKNOWN_PENALTY = 10
# Float32 holds every multiple of this step below this total, and decimal spells them exactly.
_EXACT_STEP = 1 / 256
_EXACT_TOTAL = 65_536

TieTest = Callable[[str, list[int], list[int]], bool]
"""Takes the text, right ids for it, then the actual ones."""


def tie_test(model: Model, vocabulary: Callable[[], Vocabulary]) -> TieTest | None:
    """`is_tie` for a unigram model. The vocabulary is read only when it is needed."""
    if "Unigram" not in model.components:
        return None

    vocabulary = cache(vocabulary)

    # In a sweep most code points are unknown, so the same two answers recur.
    @lru_cache(maxsize=_REMEMBERED_PAIRS)
    def remembered(expected: tuple[int, ...], actual: tuple[int, ...], *runs: int) -> bool:
        return is_tie(expected, actual, vocabulary(), runs)

    def test(text: str, expected: list[int], actual: list[int]) -> bool:
        at = first_difference(expected, actual)
        if _differing_spans(expected, at, actual, at, vocabulary()) is None:
            return False  # For speed: most wrong answers spell other text where they first part.
        unknown_id = vocabulary().unknown_id
        count = 0 if unknown_id is None else expected.count(unknown_id)
        runs = unknown_run_lengths(text, count, vocabulary(), model.components) if count else []
        return remembered(tuple(expected), tuple(actual), *runs)

    return test


def is_tie(
    expected: Sequence[int],
    actual: Sequence[int],
    vocabulary: Vocabulary,
    unknown_runs: Sequence[int] = (),
) -> bool:
    """True if both spell the same text, and rounding can explain each differing span.

    `unknown_runs` says how many characters each unknown id of `expected` stands for.
    """
    scores = vocabulary.scores
    if not scores:
        return False
    run_lengths = iter(unknown_runs)
    at = other_at = 0
    total = largest = 0.0
    is_exact_so_far = True
    while at < len(expected) and other_at < len(actual):
        span, other_span = expected[at : at + 1], actual[other_at : other_at + 1]
        if span != other_span:
            spans = _differing_spans(expected, at, actual, other_at, vocabulary)
            if spans is None:
                return False
            span, other_span = spans
        for piece in span:
            if piece in scores:
                total += scores[piece]
            else:
                characters = next(run_lengths, 1) if piece == vocabulary.unknown_id else 1
                total += characters * (vocabulary.lowest_score - _UNKNOWN_PENALTY)
            largest = max(largest, abs(total))
        both = [*span, *other_span]
        is_exact_so_far = is_exact_so_far and _add_exactly(both, largest, vocabulary)
        if span != other_span:
            if is_exact_so_far or all(scores[piece] == 0 for piece in both):
                return False
            gap = sum(scores[piece] for piece in span) - sum(scores[piece] for piece in other_span)
            if abs(gap) > len(both) / 2 * _float32_ulp(largest):
                return False
        at, other_at = at + len(span), other_at + len(other_span)
    return at == len(expected) and other_at == len(actual)


def _add_exactly(pieces: Sequence[int], largest_total: float, vocabulary: Vocabulary) -> bool:
    scores = vocabulary.scores
    return largest_total < _EXACT_TOTAL and all(
        piece in scores and scores[piece] % _EXACT_STEP == 0 for piece in pieces
    )


def _differing_spans(
    left: Sequence[int], left_at: int, right: Sequence[int], right_at: int, vocabulary: Vocabulary
) -> tuple[Sequence[int], Sequence[int]] | None:
    """The shortest run of ordinary pieces from each side that spells the same text."""
    sides, ends, spelled = (left, right), [left_at, right_at], ["", ""]
    while not spelled[0] or spelled[0] != spelled[1]:
        side = int(len(spelled[1]) < len(spelled[0]))
        piece = sides[side][ends[side]] if ends[side] < len(sides[side]) else -1
        if piece not in vocabulary.scores or not spelled[1 - side].startswith(spelled[side]):
            return None
        spelled[side] += vocabulary.tokens[piece]
        ends[side] += 1
    return left[left_at : ends[0]], right[right_at : ends[1]]


def _float32_ulp(magnitude: float) -> float:
    return math.ldexp(1, math.frexp(magnitude)[1] - _FLOAT32_DIGITS)

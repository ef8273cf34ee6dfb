"""Whether two unigram answers differ only by rounding (rule 0210.ties)."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

from tokcert.formats.vocabulary import Vocabulary
from tokcert.suite.model import Model

TIES = "0210.ties"
_FLOAT32_DIGITS = 24
_REMEMBERED_PAIRS = 64
# What an unknown piece adds to the running total, beyond the lowest score.
_UNKNOWN_PENALTY = 10


def tie_test(
    model: Model, vocabulary: Callable[[], Vocabulary]
) -> Callable[[list[int], list[int]], bool] | None:
    """`is_tie` for a unigram model. The vocabulary is read only when it is needed."""
    if "Unigram" not in model.components:
        return None

    # In a sweep most code points are unknown, so the same two answers recur.
    @lru_cache(maxsize=_REMEMBERED_PAIRS)
    def remembered(expected: tuple[int, ...], actual: tuple[int, ...]) -> bool:
        return is_tie(expected, actual, vocabulary())

    return lambda expected, actual: remembered(tuple(expected), tuple(actual))


def is_tie(expected: Sequence[int], actual: Sequence[int], vocabulary: Vocabulary) -> bool:
    """True if both spell the same text, and each differing span scores the same."""
    scores = vocabulary.scores
    if not scores:
        return False
    at = other_at = 0
    total = largest = 0.0
    while at < len(expected) and other_at < len(actual):
        span, other_span = expected[at : at + 1], actual[other_at : other_at + 1]
        if span != other_span:
            spans = _differing_spans(expected, at, actual, other_at, vocabulary)
            if spans is None:
                return False
            span, other_span = spans
        for piece in span:
            total += scores.get(piece, vocabulary.lowest_score - _UNKNOWN_PENALTY)
            largest = max(largest, abs(total))
        if span != other_span:
            gap = sum(scores[piece] for piece in span) - sum(scores[piece] for piece in other_span)
            if abs(gap) > (len(span) + len(other_span)) / 2 * _float32_ulp(largest):
                return False
        at, other_at = at + len(span), other_at + len(other_span)
    return at == len(expected) and other_at == len(actual)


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

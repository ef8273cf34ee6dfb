"""What a port's runtime offers, from the reference's tables, so that every Python agrees.

Call these while making a wrong step, not inside it: what they cache must owe nothing to a swap.
"""

import re
from collections.abc import Callable
from functools import cache
from itertools import accumulate

from tokcert_reference import unicode
from tokcert_reference.models import merging
from tokcert_reference.steps import normal_forms
from tokcert_reference.unicode import graphemes

VERSION = "16.0"


def tables() -> unicode.Database:
    return unicode.database(VERSION)


@cache
def composer(*, compatibility: bool = False) -> Callable[[str], str]:
    """NFC, or NFKC."""
    return normal_forms.Composed(compatibility=compatibility).normalize


@cache
def clusters() -> re.Pattern[str]:
    return graphemes.cluster_pattern()


def ends_of(pattern: re.Pattern[str], text: str) -> list[int]:
    """Where each match ends, for a pattern that leaves no gap."""
    return [*accumulate(map(len, pattern.findall(text)))]


def merge_from_the_right(
    symbols: list[merging.Symbol],
    rank: merging.Rank[merging.Symbol],
    join: merging.Join[merging.Symbol],
) -> list[merging.Symbol]:
    """As a heap does that breaks ties the other way."""
    return merging.merge_with_heap(
        symbols[::-1],
        lambda left, right: rank(right, left),
        lambda left, right: join(right, left),
    )[::-1]

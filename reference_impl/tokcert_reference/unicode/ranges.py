"""Sets of code points, as sorted ranges that include both ends and never touch."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

Range = tuple[int, int]
Ranges = tuple[Range, ...]

LAST = 0x10FFFF
EVERYTHING: Ranges = ((0, LAST),)
_REMEMBERED = 64  # Each tokenizer builds the same few large classes again.
_ASTRAL_RANGES = re.compile("(?:[\U00010000-\U0010ffff]-[\U00010000-\U0010ffff])+(?=])")


def union(*sets: Iterable[Range]) -> Ranges:
    return _remembered_union(*map(tuple, sets))


@lru_cache(maxsize=_REMEMBERED)
def _remembered_union(*sets: Ranges) -> Ranges:
    return _merged(chain(*sets))


def _merged(members: Iterable[Range]) -> Ranges:
    merged: list[Range] = []
    for first, last in sorted(members):
        if not merged or first > merged[-1][1] + 1:
            merged.append((first, last))
        elif last > merged[-1][1]:
            merged[-1] = (merged[-1][0], last)
    return tuple(merged)


def complement(members: Iterable[Range]) -> Ranges:
    gaps, start = [], 0
    for first, last in (*union(members), (LAST + 1, LAST + 1)):
        if start < first:
            gaps.append((start, first - 1))
        start = last + 1
    return tuple(gaps)


def difference(members: Iterable[Range], removed: Iterable[Range]) -> Ranges:
    return complement(union(complement(members), removed))


def intersection(members: Iterable[Range], others: Iterable[Range]) -> Ranges:
    return difference(members, complement(others))


def of(members: str | Iterable[int]) -> Ranges:
    """The set of some characters or code points."""
    points = map(ord, members) if isinstance(members, str) else members
    return _merged((point, point) for point in points)


def contains(members: Ranges, point: int) -> bool:
    index = bisect_right(members, (point, LAST))
    return index > 0 and point <= members[index - 1][1]


def code_points(members: Ranges) -> Iterator[int]:
    return chain.from_iterable(range(first, last + 1) for first, last in members)


def characters(members: Ranges) -> str:
    return "".join(map(chr, code_points(members)))


def regex(members: Ranges) -> str:
    """A class for `re` that lists its members, and so owes nothing to the runtime's tables."""
    if not members:
        return "(?:(?!))"
    if members[-1][1] == LAST and members != EVERYTHING:
        return f"[^{_listed(complement(members))}]"  # `re` compiles small classes sooner
    return f"[{_listed(members)}]"


def for_first_plane(source: str) -> str:
    """The same pattern for a text within U+FFFF: `re` tries higher ranges one by one."""
    return _ASTRAL_RANGES.sub("\U00010000", source)


@lru_cache(maxsize=_REMEMBERED)
def _listed(members: Ranges) -> str:
    return "".join(f"{_escaped(first)}-{_escaped(last)}" for first, last in members)


def _escaped(point: int) -> str:
    return f"\\x{point:02x}" if point < 0x80 else chr(point)

"""The merge loop that both libraries' BPE share."""

from collections.abc import Callable
from heapq import heapify, heappop, heappush
from itertools import pairwise
from typing import Any, TypeVar

Symbol = TypeVar("Symbol")

# A pair's rank, where the lowest merges first, and what it merges into; or None.
Rule = Callable[[tuple[Symbol, Symbol]], tuple[float, Symbol] | None]

TIE_DIRECTION = 1  # of two pairs with one rank, the left merges first


def merge(symbols: list[Symbol], rule: Rule[Symbol]) -> list[Symbol | None]:
    """Merge the best pair of neighbours, one pair at a time, until no pair has a rule.

    A merged symbol stands where its left part stood, and None where its right part did.
    """
    slots: list[Any] = [
        *symbols,
        None,
    ]  # the extra slot is both before the first and after the last
    following = [*range(1, len(slots) + 1)]
    preceding = [*range(-1, len(slots))]
    direction = TIE_DIRECTION
    queue = [
        (found[0], left * direction, slots[left], slots[left + 1], found[1])
        for left, found in enumerate(map(rule, pairwise(symbols)))
        if found
    ]
    heapify(queue)
    while queue:
        _, place, first, second, merged = heappop(queue)
        left = place * direction
        right = following[left]
        if slots[left] != first or slots[right] != second:
            continue  # one of the two has merged with something else since
        slots[left], slots[right] = merged, None
        before, after = preceding[left], following[right]
        following[left], preceding[after] = after, left
        if (symbol := slots[before]) is not None and (found := rule((symbol, merged))):
            heappush(queue, (found[0], before * direction, symbol, merged, found[1]))
        if (symbol := slots[after]) is not None and (found := rule((merged, symbol))):
            heappush(queue, (found[0], place, merged, symbol, found[1]))
    return slots[:-1]

"""The merge loop that both libraries' BPE share."""

import math
from collections.abc import Callable
from heapq import heapify, heappop, heappush
from itertools import compress, pairwise, repeat
from typing import TypeVar

from tokcert_reference.rules import implements

Symbol = TypeVar("Symbol")

# Like a dict's `get`: a pair's rank, or the second argument if the pair does not merge.
Rank = Callable[[tuple[Symbol, Symbol], float], float]
Join = Callable[[tuple[Symbol, Symbol]], Symbol]

NEVER = math.inf
LONGEST_SCAN = 48  # symbols; past that a heap is quicker, and stays close to linear


@implements(
    "0206.best-score-first",
    "0206.leftmost",
    "0212.lowest-rank-first",
    "0212.leftmost",
    "0215.long-words",
)
def merge(symbols: list[Symbol], rank: Rank[Symbol], join: Join[Symbol]) -> list[Symbol]:
    """Merge the neighbours of lowest rank, the leftmost on a tie, until no pair has a rank."""
    if len(symbols) > LONGEST_SCAN:
        return merge_with_heap(symbols, rank, join)
    symbols = symbols.copy()
    ranks = [*map(rank, pairwise(symbols), repeat(NEVER))]
    while ranks and (best := min(ranks)) != NEVER:
        place = ranks.index(best)
        merged = symbols[place] = join((symbols[place], symbols.pop(place + 1)))
        del ranks[place]
        if place:
            ranks[place - 1] = rank((symbols[place - 1], merged), NEVER)
        if place < len(ranks):
            ranks[place] = rank((merged, symbols[place + 1]), NEVER)
    return symbols


def merge_with_heap(symbols: list[Symbol], rank: Rank[Symbol], join: Join[Symbol]) -> list[Symbol]:
    """The same merges, in the same order, on a linked list."""
    symbols, count = symbols.copy(), len(symbols)
    following, preceding = [*range(1, count + 1)], [*range(-1, count)]
    ranks = [*map(rank, pairwise(symbols), repeat(NEVER)), NEVER]  # of each with the next
    queue = [(each, place) for place, each in enumerate(ranks) if each != NEVER]
    heapify(queue)
    is_left = [True] * count
    while queue:
        best, place = heappop(queue)
        if ranks[place] != best:
            continue  # the pair has changed since it was queued
        gone = following[place]
        symbols[place] = join((symbols[place], symbols[gone]))
        is_left[gone], ranks[gone], ranks[place] = False, NEVER, NEVER
        after = following[place] = following[gone]
        preceding[after] = place
        for left, right in ((preceding[place], place), (place, after)):
            if left >= 0 and right < count:
                ranks[left] = rank((symbols[left], symbols[right]), NEVER)
                if ranks[left] != NEVER:
                    heappush(queue, (ranks[left], left))
    return [*compress(symbols, is_left)]

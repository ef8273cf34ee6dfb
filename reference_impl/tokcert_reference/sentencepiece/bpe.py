"""SentencePiece's BPE: no list of merges, but two neighbours merge if they spell a piece."""

import math
import re
import sys

from tokcert_reference.models import merging
from tokcert_reference.rules import implements
from tokcert_reference.sentencepiece import normalizer
from tokcert_reference.sentencepiece.pieces import Pieces
from tokcert_reference.sentencepiece.vocabulary import PieceType

MERGEABLE_TYPES = (PieceType.NORMAL, PieceType.USER_DEFINED, PieceType.UNUSED)
DEEPEST_UNMERGE = 100

Halves = dict[str, tuple[str, str]]


@implements("0206.best-score-first")
def rank(score: float, id: int) -> float:
    """The highest score merges first. Upstream compares bits, so -0.0 comes just after 0.0."""
    if score == 0 and math.copysign(1, score) < 0:
        return math.ulp(0.0)
    return min(-score, sys.float_info.max)  # even a score of minus infinity merges


class Bpe:
    @implements("0013.types-from-file", "0207.byte-pieces-not-text")
    def __init__(self, pieces: Pieces) -> None:
        self.unknown_id = pieces.unknown_id
        self.ids = pieces.by_text(MERGEABLE_TYPES)
        self.ids.pop("\0", None)
        self.ranks = {text: rank(pieces.scores[id], id) for text, id in self.ids.items()}
        self.unused = pieces.by_text([PieceType.UNUSED]).keys() & self.ids.keys()
        self.frozen = self.frozen_pieces(pieces)
        whole = normalizer.user_defined_pattern(self.frozen).pattern
        self.symbol = re.compile(f"{whole}|.", re.DOTALL)

    @implements("0207.user-defined-frozen")
    def frozen_pieces(self, pieces: Pieces) -> set[str]:
        """Each starts as one symbol, and merges with nothing."""
        return set(pieces.user_defined)

    @implements(
        "0206.code-points", "0206.only-by-merging", "0207.user-defined", "0207.user-defined-frozen"
    )
    def segment(self, text: str) -> list[tuple[int, str]]:
        halves: Halves = {}

        def join(left: str, right: str) -> str:
            if left + right in self.unused:
                halves[left + right] = (left, right)
            return left + right

        path = []
        for symbol in merging.merge(self.symbol.findall(text), self.pair_rank, join):
            path += self.resolve(symbol, halves, 0)
        return path

    @implements("0206.only-by-merging", "0207.user-defined-frozen")
    def pair_rank(self, left: str, right: str) -> float:
        if left in self.frozen or right in self.frozen:
            return merging.NEVER
        return self.ranks.get(left + right, merging.NEVER)

    @implements("0207.unused")
    def resolve(self, symbol: str, halves: Halves, depth: int) -> list[tuple[int, str]]:
        """An unused piece serves on the way to longer ones, and is taken apart if it is left."""
        if symbol not in self.unused or depth > DEEPEST_UNMERGE:
            return [(self.ids.get(symbol, self.unknown_id), symbol)]
        if symbol not in halves:
            return [(self.unknown_id, symbol)]
        return [piece for half in halves[symbol] for piece in self.resolve(half, halves, depth + 1)]

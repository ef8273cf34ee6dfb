"""SentencePiece's BPE: no list of merges, but two neighbours merge if they spell a piece."""

import math
import re

from tokcert_reference import merging
from tokcert_reference.sentencepiece import normalizer
from tokcert_reference.sentencepiece.pieces import Pieces
from tokcert_reference.sentencepiece.vocabulary import PieceType

MERGEABLE_TYPES = (PieceType.NORMAL, PieceType.USER_DEFINED, PieceType.UNUSED)
DEEPEST_UNMERGE = 100

Halves = dict[str, tuple[str, str]]


def rank(score: float, id: int) -> float:
    """The highest score merges first. Upstream compares bits, so -0.0 comes just after 0.0."""
    return math.ulp(0.0) if score == 0 and math.copysign(1, score) < 0 else -score


class Bpe:
    def __init__(self, pieces: Pieces) -> None:
        self.unknown_id = pieces.unknown_id
        self.ids = pieces.by_text(MERGEABLE_TYPES)
        self.ids.pop("\0", None)
        self.rules = {text: (rank(pieces.scores[id], id), text) for text, id in self.ids.items()}
        self.unused = pieces.by_text([PieceType.UNUSED]).keys() & self.ids.keys()
        self.frozen = self.frozen_pieces(pieces)
        whole = normalizer.user_defined_pattern(self.frozen).pattern
        self.symbol = re.compile(f"{whole}|.", re.DOTALL)

    def frozen_pieces(self, pieces: Pieces) -> set[str]:
        """Each starts as one symbol, and merges with nothing."""
        return set(pieces.user_defined)

    def segment(self, text: str) -> list[tuple[int, str]]:
        rules, frozen, unused = self.rules, self.frozen, self.unused
        halves: Halves = {}

        def rule(pair: tuple[str, str]) -> tuple[float, str] | None:
            found = rules.get(pair[0] + pair[1])
            if found is None or pair[0] in frozen or pair[1] in frozen:
                return None
            if found[1] in unused:
                halves[found[1]] = pair  # the last pair seen stands for all, merged or not
            return found

        path = []
        for symbol in filter(None, merging.merge(self.symbol.findall(text), rule)):
            path += self.resolve(symbol, halves, 0)
        return path

    def resolve(self, symbol: str, halves: Halves, depth: int) -> list[tuple[int, str]]:
        """An unused piece serves on the way to longer ones, and is taken apart if it is left."""
        if symbol not in self.unused or depth > DEEPEST_UNMERGE:
            return [(self.ids.get(symbol, self.unknown_id), symbol)]
        if symbol not in halves:
            return [(self.unknown_id, symbol)]
        return [piece for half in halves[symbol] for piece in self.resolve(half, halves, depth + 1)]

"""Where upstream has a bug of its own, the steps as they were meant to work."""

import copy
import re
from collections.abc import Iterable
from typing import Any

from tokcert.swapping.steps import Swaps, step
from tokcert_reference.models import unigram
from tokcert_reference.models.bpe import Bpe, Symbol
from tokcert_reference.pipeline import Tokenizer
from tokcert_reference.sentencepiece.pieces import Pieces
from tokcert_reference.sentencepiece.unigram import Unigram
from tokcert_reference.sentencepiece.vocabulary import PieceType
from tokcert_reference.steps import bert
from tokcert_reference.steps.added_tokens import AddedToken
from tokcert_reference.steps.precompiled import Precompiled
from tokcert_reference.text import alignment
from tokcert_reference.unicode import ranges

UNPADDED_IDEOGRAPHS = ((0x2B820, 0x2B91F),)
_GAP = -1
"""Stands where a character was dropped. No merge has it, so none crosses it."""


def _map_longest_matches(self: Precompiled, text: str) -> str:
    """As `sentencepiece` applies a character map."""
    plain, start = str(text), 0
    replacements = []
    while start < len(plain):
        matches = self.map.matches(plain, start)
        replacements += [(start, *match) for match in matches[-1:]]
        start = matches[-1][0] if matches else start + 1
    return alignment.splice(text, replacements)


class _RankedAsIn021(Unigram):
    """Scores user-defined pieces as `sentencepiece` 0.2.1 does."""

    def __init__(self, pieces: Pieces) -> None:
        super().__init__(pieces)
        highest = max([0.0, *(pieces.scores[one] for one in pieces.ids_of([PieceType.NORMAL]))])
        scores = list(self.scores)
        for piece, index in pieces.user_defined.items():
            scores[index] = self.add(len(piece.encode()) * highest, -0.1)
        self.scores = scores


class _UserDefinedFirst(Unigram):
    """Cuts out the longest user-defined pieces before it searches."""

    def __init__(self, pieces: Pieces) -> None:
        super().__init__(pieces)
        longest_first = sorted(pieces.user_defined, key=len, reverse=True)
        self.user_defined = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")

    def segment(self, text: str) -> list[tuple[int, str]]:
        path: list[tuple[int, str]] = []
        for index, part in enumerate(self.user_defined.split(text)):
            path += [(self.pieces[part], part)] if index % 2 else self.best_path(part)
        return path


def _hide_control_pieces(
    self: Tokenizer, model: Any, *, added_tokens: Iterable[AddedToken] = (), **steps: Any
) -> None:
    """A special token that is cut out of the raw text is no piece for Unigram to match."""
    tokens = list(added_tokens)
    step("pipeline.Tokenizer.__init__")(self, model, added_tokens=tokens, **steps)
    if isinstance(model, unigram.Unigram):
        hidden = {t.content for t in tokens if t.special and not (t.normalized or t.single_word)}
        self.model = model = copy.copy(model)
        model.vocab = {piece: id for piece, id in model.vocab.items() if piece not in hidden}
        model.search = copy.copy(model.search)
        model.search.pieces = model.vocab


def _symbols_with_gaps(self: Bpe, word: str, entries: list[str]) -> list[Symbol]:
    spell = step("models.bpe.Bpe.symbols_with_unknowns")
    symbols: list[Symbol] = []
    for character, entry in zip(word, entries, strict=True):
        symbols += spell(self, character, [entry]) or [(_GAP, 0)]
    return symbols


def _merge_and_close_gaps(symbols: list[Any], rank: Any, join: Any) -> list[Any]:
    merged = step("models.merging.merge")(symbols, rank, join)
    return [symbol for symbol in merged if symbol not in (_GAP, (_GAP, 0))]


HIDE_CONTROL_PIECES: Swaps = {"pipeline.Tokenizer.__init__": _hide_control_pieces}
NO_MERGE_ACROSS_DROPPED: Swaps = {
    "models.bpe.Bpe.symbols_with_unknowns": _symbols_with_gaps,
    "models.merging.merge": _merge_and_close_gaps,
}
"""For BPE with no unknown token."""
PAD_ALL_IDEOGRAPHS: Swaps = {
    "steps.bert.IDEOGRAPHS": ranges.union(bert.IDEOGRAPHS, UNPADDED_IDEOGRAPHS)
}
LONGEST_MATCH: Swaps = {"steps.precompiled.Precompiled.normalize": _map_longest_matches}
USER_DEFINED: list[Swaps] = [
    {"sentencepiece.unigram.Unigram": ranking} for ranking in (_RankedAsIn021, _UserDefinedFirst)
]

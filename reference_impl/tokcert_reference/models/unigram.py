"""`tokenizers`' unigram: float64 scores, a word at a time, and every entry can match."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

from tokcert_reference.errors import MissingUnknownTokenError, ModelError
from tokcert_reference.models import viterbi
from tokcert_reference.models.base import Model
from tokcert_reference.rules import implements
from tokcert_reference.text.tokens import Token

UNKNOWN_PENALTY = 10.0
_NO_ID = -1


class Search(viterbi.Viterbi):
    def take_unknown(self) -> int:
        """Upstream gives up once an unknown character is best so far, even if it loses later."""
        if self.unknown_id == _NO_ID:
            raise MissingUnknownTokenError("a character is unknown, and the model has no unk_id")
        return self.unknown_id


class Unigram(Model):
    @implements("0231.inconsistent-model")
    def __init__(
        self,
        pieces: Sequence[str],
        scores: Sequence[float],
        unk_id: int | None,
        *,
        byte_fallback: bool,
    ) -> None:
        if unk_id is not None and unk_id >= len(pieces):
            raise ModelError(f"unk_id is {unk_id}, and the vocabulary has {len(pieces)} entries")
        self.pieces, self.byte_fallback = pieces, byte_fallback
        self.vocab = dict(zip(pieces, range(len(pieces)), strict=True))  # the last duplicate wins
        unknown_id = _NO_ID if unk_id is None else unk_id
        self.search = Search(self.matchable(), scores, unknown_id, self.unknown_score(scores))

    @cached_property
    def entries(self) -> Mapping[int, str]:
        return dict(enumerate(self.pieces))

    def size(self) -> int:
        return len(self.pieces)

    @implements("0221.every-piece-matches", "0242.control-piece-after-normalizing")
    def matchable(self) -> Mapping[str, int]:
        return self.vocab

    @implements("0226.unknown-penalty")
    def unknown_score(self, scores: Sequence[float]) -> float:
        return min(scores, default=math.inf) - UNKNOWN_PENALTY

    def ids(self, word: str) -> list[int]:
        ids = []
        for part in self.segment(word):
            ids += self.part_ids(part)
        return ids

    def tokens(self, word: str) -> list[Token]:
        """Each fallback byte has the span of its whole run."""
        tokens, start = [], 0
        for part in self.segment(word):
            ids, span = self.part_ids(part), (start, start + len(part.encode()))
            is_spelled_out = part not in self.vocab and self.fallback_ids(part)
            tokens += [Token(id, self.pieces[id] if is_spelled_out else part, span) for id in ids]
            start = span[1]
        return tokens

    @implements("0221.float64-per-piece", "0226.fuses-unknown")
    def segment(self, word: str) -> list[str]:
        path = viterbi.fuse_unknowns(self.search.best_path(word), self.search.unknown_id)
        return [part for _, part in path]

    def part_ids(self, part: str) -> list[int]:
        if part in self.vocab:
            return [self.vocab[part]]
        return self.fallback_ids(part) or [self.search.take_unknown()]

    @implements("0226.byte-fallback")
    def fallback_ids(self, part: str) -> list[int] | None:
        return self.byte_ids(part) if self.byte_fallback else None

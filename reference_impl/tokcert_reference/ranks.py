"""tiktoken's tokenizer: special tokens, a split pattern, and merging by rank."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property
from operator import add

from tokcert_reference.cache import Cache
from tokcert_reference.errors import InputError, refuse_surrogates
from tokcert_reference.models import merging
from tokcert_reference.regex import patterns, rust
from tokcert_reference.rules import implements


class RankTokenizer:
    """A token is a string of bytes, and its rank is its id."""

    def __init__(
        self, ranks: Mapping[bytes, int], pattern: str, special_tokens: Mapping[str, int]
    ) -> None:
        self.ranks, self.special_tokens = ranks, special_tokens
        self.pattern = rust.translate(pattern)
        self.special = patterns.longest_of(list(special_tokens))
        self.cached_ids = Cache(self.piece_ids)

    @implements("0248.special-tokens")
    def encode_to_ids(self, text: str) -> list[int]:
        refuse_surrogates(text)
        ids, done = [], 0
        for match in self.special.finditer(text):
            ids += [*self.ordinary_ids(text[done : match.start()]), self.special_tokens[match[0]]]
            done = match.end()
        return ids + self.ordinary_ids(text[done:])

    @implements("0253.ordinary-text")
    def with_literal_special_tokens(self) -> "RankTokenizer":
        """A copy that encodes a special token's spelling as ordinary text."""
        literal = copy(self)
        literal.special = patterns.longest_of([])
        return literal

    def ordinary_ids(self, text: str) -> list[int]:
        return [id for piece in self.pieces(text) for id in self.cached_ids[piece]]

    @implements("0248.text-as-it-is")
    def pieces(self, text: str) -> list[str]:
        """What the pattern does not match is dropped."""
        return [*filter(None, self.pattern.cut(text)[1::2])]

    @implements("0248.whole-piece")
    def piece_ids(self, piece: str) -> list[int]:
        data = piece.encode()
        parts = [data] if data in self.ranks else self.merged(data)
        if missing := [part for part in parts if part not in self.ranks]:
            raise InputError(f"the byte {missing[0]!r} has no rank")
        return [self.ranks[part] for part in parts]

    @implements("0248.lowest-rank-first", "0248.leftmost")
    def merged(self, data: bytes) -> list[bytes]:
        return merging.merge([bytes([byte]) for byte in data], self.rank, add)

    @implements("0248.lowest-rank-first")
    def rank(self, left: bytes, right: bytes) -> float:
        return self.ranks.get(left + right, merging.NEVER)

    @implements("0248.decoding")
    def decode(self, ids: Iterable[int]) -> str:
        try:
            return b"".join([self.entries[id] for id in ids]).decode(errors="replace")
        except KeyError as missing:
            raise InputError(f"no token has the id {missing}") from None

    @cached_property
    def entries(self) -> dict[int, bytes]:
        special = {id: token.encode() for token, id in self.special_tokens.items()}
        return special | {rank: token for token, rank in self.ranks.items()}

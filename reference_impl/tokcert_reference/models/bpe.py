"""Byte-pair encoding by a ranked list of merges."""

from collections.abc import Iterable, Mapping

from tokcert_reference.errors import MergeSizeError, MissingUnknownTokenError, ModelError
from tokcert_reference.models import merging
from tokcert_reference.models.base import Model, end_to_end
from tokcert_reference.rules import implements
from tokcert_reference.text.tokens import Token

Pair = tuple[int, int]  # of ids
Symbol = tuple[int, int]  # an id, and how many bytes of the word it covers


class Bpe(Model):
    def __init__(
        self,
        vocab: Mapping[str, int],
        merges: Iterable[tuple[str, str]],
        *,
        unk_token: str | None = None,
        prefix: str = "",
        suffix: str = "",
        fuse_unk: bool = False,
        byte_fallback: bool = False,
        ignore_merges: bool = False,
    ) -> None:
        self.vocab, self.unk_token, self.prefix, self.suffix = vocab, unk_token, prefix, suffix
        self.fuse_unk, self.byte_fallback = fuse_unk, byte_fallback
        self.ignore_merges = ignore_merges
        self.ranks, self.results = self.rank_merges(merges)

    @implements(
        "0212.every-merge",
        "0213.repeated-merge",
        "0213.merges-in-vocabulary",
        "0231.inconsistent-model",
    )
    def rank_merges(
        self, merges: Iterable[tuple[str, str]]
    ) -> tuple[dict[Pair, int], dict[Pair, int]]:
        """The rank and the result of each pair. A merge that is listed twice ranks last."""
        vocab = self.vocab
        ranks: dict[Pair, int] = {}
        results: dict[Pair, int] = {}
        for rank, (left, right) in enumerate(merges):
            try:
                pair = (vocab[left], vocab[right])
                ranks[pair] = rank
                results[pair] = vocab[self.joined(left, right)]
            except KeyError as missing:
                error = MergeSizeError if self.is_oversized(left, right) else ModelError
                raise error(
                    f"merge {rank + 1} ({left!r}, {right!r}) needs {missing}, which the vocabulary "
                    "lacks: are both from the same model?"
                ) from None
        return ranks, results

    def is_oversized(self, left: str, right: str) -> bool:
        longest = max(map(len, map(str.encode, self.vocab)), default=0)
        size = len((left + right).encode()) - len(self.prefix.encode())
        return left in self.vocab and right in self.vocab and size > longest

    @implements("0227.prefix")
    def joined(self, left: str, right: str) -> str:
        """The right part loses as many bytes as the prefix has, whatever they are."""
        if not self.prefix:
            return left + right
        data, cut = right.encode(), len(self.prefix.encode())
        if len(data) < cut:
            raise MergeSizeError(f"the merged token {right!r} is shorter than the prefix")
        return left + data[cut:].decode(errors="surrogateescape")

    def ids(self, word: str) -> list[int]:
        if self.is_taken_whole(word):
            return [self.vocab[word]]
        return merging.merge(self.symbols(word)[0], self.rank, self.join)

    def tokens(self, word: str) -> list[Token]:
        if self.is_taken_whole(word):
            return [Token(self.vocab[word], word, (0, len(word.encode())))]
        merged = merging.merge(
            list(zip(*self.symbols(word), strict=True)),
            lambda left, right: self.rank(left[0], right[0]),
            lambda left, right: (self.join(left[0], right[0]), left[1] + right[1]),
        )
        return end_to_end((id, self.entries[id], size) for id, size in merged)

    @implements("0212.listed-pairs-only")
    def rank(self, left: int, right: int) -> float:
        return self.ranks.get((left, right), merging.NEVER)

    def join(self, left: int, right: int) -> int:
        return self.results[left, right]

    @implements("0227.ignore-merges")
    def is_taken_whole(self, word: str) -> bool:
        return self.ignore_merges and word in self.vocab

    @implements("0227.code-points", "0227.prefix", "0227.suffix")
    def spellings(self, word: str) -> list[str]:
        """The entry that each character starts as."""
        entries = list(word)
        if self.prefix:
            entries[1:] = [self.prefix + character for character in word[1:]]
        entries[-1] += self.suffix
        return entries

    def symbols(self, word: str) -> tuple[list[int], Iterable[int]]:
        """The ids that merging starts from, and the size of each in bytes."""
        entries = self.spellings(word)
        try:
            return [self.vocab[entry] for entry in entries], map(len, map(str.encode, word))
        except KeyError:
            symbols = self.symbols_with_unknowns(word, entries)
            return [id for id, _ in symbols], [size for _, size in symbols]

    @implements(
        "0227.unknown",
        "0227.no-unknown",
        "0227.fuse-unk",
        "0227.byte-fallback",
        "0242.merge-across-dropped",
    )
    def symbols_with_unknowns(self, word: str, entries: list[str]) -> list[Symbol]:
        """With no unknown token and no byte fallback, an unknown character is dropped."""
        symbols: list[Symbol] = []
        waiting: list[Symbol] = []  # an unknown token, which upstream puts after any fallback bytes
        for character, entry in zip(word, entries, strict=True):
            size = len(character.encode())
            if entry in self.vocab:
                symbols += [*waiting, (self.vocab[entry], size)]
                waiting = []
            elif self.byte_fallback and (byte_ids := self.byte_ids(entry)):
                symbols += [(id, 1) for id in byte_ids]
            elif self.unk_token is not None:
                if waiting and self.fuse_unk:
                    size += waiting.pop()[1]
                symbols += waiting
                waiting = [(self.unknown_id(self.unk_token), size)]
        return symbols + waiting

    def unknown_id(self, unk_token: str) -> int:
        if unk_token not in self.vocab:
            raise MissingUnknownTokenError(f"the vocabulary lacks its unknown token {unk_token!r}")
        return self.vocab[unk_token]

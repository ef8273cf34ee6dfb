"""Greedy longest match, all or nothing."""

from collections.abc import Mapping

from tokcert_reference.errors import MissingUnknownTokenError
from tokcert_reference.models.base import Model, end_to_end
from tokcert_reference.rules import implements
from tokcert_reference.text.tokens import Token


class WordPiece(Model):
    def __init__(
        self, vocab: Mapping[str, int], unk_token: str, prefix: str, max_chars_per_word: int
    ) -> None:
        self.vocab, self.unk_token, self.prefix = vocab, unk_token, prefix
        self.max_chars_per_word = max_chars_per_word
        self.longest_entry = max(map(len, vocab), default=0)
        self.require_unknown_token()

    @implements("0202.needs-unknown")
    def require_unknown_token(self) -> None:
        if self.unk_token not in self.vocab:
            raise MissingUnknownTokenError(
                f"the vocabulary lacks its unknown token {self.unk_token!r}: "
                "add it, or name the one that the vocabulary has"
            )

    def ids(self, word: str) -> list[int]:
        return [self.vocab[entry] for entry, _ in self.segment(word)]

    def tokens(self, word: str) -> list[Token]:
        pieces = self.segment(word)
        return end_to_end((self.vocab[entry], entry, len(part.encode())) for entry, part in pieces)

    @implements("0200.longest-match", "0200.word-cap")
    def segment(self, word: str) -> list[tuple[str, str]]:
        """Each vocabulary entry, and the part of the word that it covers."""
        if self.is_too_long(word):
            return [(self.unk_token, word)]
        pieces: list[tuple[str, str]] = []
        start = 0
        while start < len(word):
            match = self.longest_match(word, start)
            if match is None:
                return self.uncovered(word, pieces)
            entry, part = match
            pieces.append((entry, part))
            start += len(part)
        return pieces

    @implements("0200.word-cap", "0200.cap-counts-code-points")
    def is_too_long(self, word: str) -> bool:
        """In code points, after normalization."""
        return len(word) > self.max_chars_per_word

    @implements("0200.longest-match", "0200.continuation-prefix", "0200.code-points")
    def longest_match(self, word: str, start: int) -> tuple[str, str] | None:
        prefix = self.prefix if start > 0 else ""
        for end in range(self.furthest_end(word, start), start, -1):
            part = word[start:end]
            if prefix + part in self.vocab:
                return prefix + part, part
        return None

    def furthest_end(self, word: str, start: int) -> int:
        """For speed: no entry ends later, and trying every end would take quadratic time."""
        return min(len(word), start + self.longest_entry)

    @implements("0200.all-or-nothing", "0200.unknown-token")
    def uncovered(self, word: str, matched: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """What had matched is thrown away."""
        return [(self.unk_token, word)]

"""One token per word."""

from collections.abc import Mapping

from tokcert_reference.errors import MissingUnknownTokenError
from tokcert_reference.models.base import Model
from tokcert_reference.rules import implements
from tokcert_reference.text.tokens import Token


class WordLevel(Model):
    def __init__(self, vocab: Mapping[str, int], unk_token: str) -> None:
        self.vocab, self.unk_token = vocab, unk_token

    def ids(self, word: str) -> list[int]:
        return [self.vocab[self.entry(word)]]

    def tokens(self, word: str) -> list[Token]:
        entry = self.entry(word)
        return [Token(self.vocab[entry], entry, (0, len(word.encode())))]

    @implements("0228.whole-piece")
    def entry(self, word: str) -> str:
        if word in self.vocab:
            return word
        if self.unk_token not in self.vocab:
            raise MissingUnknownTokenError(
                f"the vocabulary has neither {word!r} nor its unknown token {self.unk_token!r}"
            )
        return self.unk_token

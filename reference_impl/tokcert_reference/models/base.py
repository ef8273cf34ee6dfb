"""What the pipeline needs from a model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cached_property

from tokcert_reference.text.tokens import Token

BYTE_TOKEN = "<0x{:02X}>"


class Model(ABC):
    vocab: Mapping[str, int]

    @abstractmethod
    def ids(self, word: str) -> list[int]: ...

    @abstractmethod
    def tokens(self, word: str) -> list[Token]:
        """The same ids, with spans that count UTF-8 bytes of the word."""

    @cached_property
    def entries(self) -> Mapping[int, str]:
        return {id: entry for entry, id in self.vocab.items()}

    def size(self) -> int:
        return len(self.vocab)

    def byte_ids(self, text: str) -> list[int] | None:
        """For byte fallback: None unless every byte has its token."""
        names = [BYTE_TOKEN.format(byte) for byte in text.encode()]
        if all(name in self.vocab for name in names):
            return [self.vocab[name] for name in names]
        return None


def end_to_end(pieces: Iterable[tuple[int, str, int]]) -> list[Token]:
    """Tokens from each one's id, text and size in bytes."""
    tokens, start = [], 0
    for id, text, size in pieces:
        tokens.append(Token(id, text, (start, start + size)))
        start += size
    return tokens

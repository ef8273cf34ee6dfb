"""A model's pieces, looked up by type."""

from collections.abc import Collection, Sequence
from functools import cached_property

from tokcert_reference.models import base
from tokcert_reference.rules import implements
from tokcert_reference.sentencepiece.vocabulary import PieceType, SentencePieceVocabulary

NO_ID = -1  # the unknown id of a model that has byte fallback and no unknown piece


@implements("0013.types-from-file")
def piece_types(vocabulary: SentencePieceVocabulary) -> Sequence[PieceType]:
    """The file's own, never guessed from an id (ADR 0013). With byte fallback, NUL is unused."""
    if not vocabulary.byte_fallback:
        return vocabulary.types
    pairs = zip(vocabulary.pieces, vocabulary.types, strict=True)
    return [PieceType.UNUSED if piece == "\0" else kind for piece, kind in pairs]


def byte_pieces() -> list[str]:
    return [base.BYTE_TOKEN.format(byte) for byte in range(256)]


class Pieces:
    @implements("0013.ids-from-file")
    def __init__(self, vocabulary: SentencePieceVocabulary) -> None:
        self.texts, self.scores = vocabulary.pieces, vocabulary.scores
        self.types = piece_types(vocabulary)
        self.unknown_id = next(iter(self.ids_of([PieceType.UNKNOWN])), NO_ID)
        self.user_defined = self.by_text([PieceType.USER_DEFINED])

    def ids_of(self, types: Collection[PieceType]) -> list[int]:
        return [id for id, kind in enumerate(self.types) if kind in types]

    @implements("0013.ids-from-file", "0209.exact-pieces")
    def by_text(self, types: Collection[PieceType]) -> dict[str, int]:
        return {self.texts[id]: id for id in self.ids_of(types)}

    @cached_property
    def ids(self) -> dict[str, int]:
        """An unknown, control or byte piece wins over an ordinary one that is spelled alike."""
        markers = self.by_text([PieceType.UNKNOWN, PieceType.CONTROL, PieceType.BYTE])
        return self.by_text(list(PieceType)) | markers

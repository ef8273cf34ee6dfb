"""The models that `sentencepiece` refuses to load, and those that the reference does."""

import math
from collections import Counter

from tokcert_reference.errors import MissingUnknownTokenError, ModelError, UnsupportedError
from tokcert_reference.rules import implements
from tokcert_reference.sentencepiece import pieces
from tokcert_reference.sentencepiece.character_map import CharacterMap
from tokcert_reference.sentencepiece.vocabulary import ModelType, PieceType, SentencePieceVocabulary

LONGEST_PIECE = 7999  # bytes
_ORDINARY = frozenset([PieceType.NORMAL, PieceType.USER_DEFINED, PieceType.UNUSED])


def validate(vocabulary: SentencePieceVocabulary) -> None:
    check_spelling(vocabulary)
    check_duplicates(vocabulary)
    check_unknown(vocabulary)
    check_bytes(vocabulary)
    check_character_maps(vocabulary)
    check_model(vocabulary)


@implements("0209.distinct-pieces")
def check_spelling(vocabulary: SentencePieceVocabulary) -> None:
    texts = vocabulary.pieces
    if "" in texts:
        raise ModelError(f"piece {texts.index('')} is empty")
    if max(map(len, map(str.encode, texts)), default=0) > LONGEST_PIECE:
        raise ModelError(f"a piece is longer than {LONGEST_PIECE:,} bytes")
    for id, kind in enumerate(pieces.piece_types(vocabulary)):
        if "\0" in texts[id] and (texts[id], kind) != ("\0", PieceType.UNUSED):
            raise ModelError(f"piece {id} holds a NUL")


@implements("0209.distinct-pieces")
def check_duplicates(vocabulary: SentencePieceVocabulary) -> None:
    """A unigram model may spell one ordinary piece like an unknown, control or byte piece."""
    apart = vocabulary.model_type == ModelType.UNIGRAM
    pairs = zip(vocabulary.pieces, vocabulary.types, strict=True)
    for (piece, _), count in Counter((p, apart and kind in _ORDINARY) for p, kind in pairs).items():
        if count > 1 and piece != "\0":
            raise ModelError(f"the piece {piece!r} is defined twice")


@implements("0209.one-unknown")
def check_unknown(vocabulary: SentencePieceVocabulary) -> None:
    count = pieces.piece_types(vocabulary).count(PieceType.UNKNOWN)
    if count > 1:
        raise ModelError(f"{count} pieces have the type UNKNOWN, and only one may")
    if count == 0 and not vocabulary.byte_fallback:
        raise MissingUnknownTokenError("no piece has the type UNKNOWN")


@implements("0209.byte-pieces-complete")
def check_bytes(vocabulary: SentencePieceVocabulary) -> None:
    if not vocabulary.byte_fallback:
        if PieceType.BYTE in vocabulary.types:
            raise ModelError("it has byte pieces, and byte_fallback is off")
    elif pieces.Pieces(vocabulary).by_text([PieceType.BYTE]).keys() != set(pieces.byte_pieces()):
        raise ModelError("byte_fallback needs exactly the 256 byte pieces <0x00> to <0xFF>")


def check_character_maps(vocabulary: SentencePieceVocabulary) -> None:
    for spec in (vocabulary.normalizer, vocabulary.denormalizer):
        if spec.character_map:
            CharacterMap(spec.character_map).validate()


def check_model(vocabulary: SentencePieceVocabulary) -> None:
    if vocabulary.model_type == ModelType.UNIGRAM:
        if not all(map(math.isfinite, vocabulary.scores)):
            raise ModelError("a score is infinite or not a number")
        typed = zip(vocabulary.pieces, vocabulary.types, strict=True)
        if not any(kind in _ORDINARY and piece != "\0" for piece, kind in typed):
            raise ModelError("it has no pieces but markers")
    elif vocabulary.model_type != ModelType.BPE:
        raise UnsupportedError(f"the reference has no {vocabulary.model_type.name} model")
    elif any(map(math.isnan, vocabulary.scores)):
        raise UnsupportedError("the reference does not rank a BPE score that is not a number")

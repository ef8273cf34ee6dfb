"""Reads the fields of a .model file."""

import struct
from enum import IntEnum
from typing import TypeVar

from tokcert_reference import loading
from tokcert_reference.errors import UnsupportedError
from tokcert_reference.loading import DEFAULT_LIMITS, LoadLimits, Source
from tokcert_reference.rules import implements
from tokcert_reference.sentencepiece import protobuf, validation
from tokcert_reference.sentencepiece.protobuf import BYTES, FIXED_32, VARINT, tag
from tokcert_reference.sentencepiece.vocabulary import (
    ModelType,
    NormalizerSpec,
    PieceType,
    SentencePieceVocabulary,
)

Member = TypeVar("Member", bound=IntEnum)

_NORMAL = PieceType.NORMAL
_PIECE, _TRAINER, _NORMALIZER, _DENORMALIZER = (tag(number, BYTES) for number in (1, 2, 3, 5))
_TEXT, _SCORE, _TYPE = tag(1, BYTES), tag(2, FIXED_32), tag(3, VARINT)
_MODEL_TYPE = tag(3, VARINT)
_WHITESPACE_AS_SUFFIX, _BYTE_FALLBACK, _UNKNOWN_SURFACE, _BOS_PIECE = 24, 35, 44, 46
_CHARACTER_MAP, _DUMMY_PREFIX, _REMOVE_EXTRA, _ESCAPE = 2, 3, 4, 5


def load_sentencepiece(
    source: Source, limits: LoadLimits = DEFAULT_LIMITS
) -> SentencePieceVocabulary:
    with loading.reading(source, limits) as data:
        vocabulary = parse(data, limits)
        validation.validate(vocabulary)
        return vocabulary


@implements("0209.any-field-order", "0209.defaults")
def parse(data: bytes, limits: LoadLimits) -> SentencePieceVocabulary:
    pieces = []
    specs: dict[int, list[tuple[int, bytes]]] = {_TRAINER: [], _NORMALIZER: [], _DENORMALIZER: []}
    for key, value in protobuf.fields(data):
        if key == _PIECE:
            pieces.append(_piece(value))
            if len(pieces) > limits.max_entries:
                limits.check_count(len(pieces))
        elif key in specs:
            specs[key] += protobuf.fields(value)  # a repeated message adds to the earlier one
    raw_texts, scores, types = zip(*pieces, strict=True) if pieces else ((), (), ())
    texts = _texts(*raw_texts)
    limits.check_tokens(texts)
    trainer = dict(specs[_TRAINER])
    return SentencePieceVocabulary(
        pieces=texts,
        scores=struct.unpack(f"<{len(scores)}f", b"".join(scores)),
        types=types,
        model_type=_enum(specs[_TRAINER], _MODEL_TYPE, ModelType.UNIGRAM),
        byte_fallback=_flag(trainer, _BYTE_FALLBACK, False),
        whitespace_as_suffix=_flag(trainer, _WHITESPACE_AS_SUFFIX, False),
        unknown_surface=_texts(trainer.get(tag(_UNKNOWN_SURFACE, BYTES), " \u2047 ".encode()))[0],
        normalizer=_normalizer(dict(specs[_NORMALIZER])),
        denormalizer=_normalizer(dict(specs[_DENORMALIZER])),
        bos_piece=_texts(trainer.get(tag(_BOS_PIECE, BYTES)) or b"<s>")[0],
    )


@implements("0209.defaults")
def _piece(data: bytes) -> tuple[bytes, bytes, PieceType]:
    if _is_text_then_score(data):
        return data[2:-5], data[-4:], _NORMAL
    fields = list(protobuf.fields(data))
    last = dict(fields)
    return last.get(_TEXT, b""), last.get(_SCORE, bytes(4)), _enum(fields, _TYPE, _NORMAL)


def _is_text_then_score(data: bytes) -> bool:
    """For speed: nearly every piece is a text of under 128 bytes and a score, and nothing else."""
    size = len(data) - 7  # less two tags, the text's length and four bytes of score
    return 0 <= size < 0x80 and data[0] == _TEXT and data[1] == size and data[-5] == _SCORE


@implements("0209.defaults")
def _normalizer(fields: dict[int, bytes]) -> NormalizerSpec:
    return NormalizerSpec(
        character_map=fields.get(tag(_CHARACTER_MAP, BYTES), b""),
        add_dummy_prefix=_flag(fields, _DUMMY_PREFIX, True),
        remove_extra_whitespaces=_flag(fields, _REMOVE_EXTRA, True),
        escape_whitespaces=_flag(fields, _ESCAPE, True),
    )


def _flag(fields: dict[int, bytes], number: int, default: bool) -> bool:
    value = fields.get(tag(number, VARINT))
    return default if value is None else protobuf.varint(value)[0] != 0


def _enum(fields: list[tuple[int, bytes]], wanted: int, default: Member) -> Member:
    """A value that the enumeration lacks is passed over."""
    members = {int(member): member for member in type(default)}
    for key, value in fields:
        if key == wanted:
            default = members.get(protobuf.varint(value)[0] & 0xFFFFFFFF, default)
    return default


def _texts(*values: bytes) -> tuple[str, ...]:
    try:
        return tuple(map(bytes.decode, values))
    except UnicodeDecodeError as error:
        raise UnsupportedError(f"the piece {error.object[:40]!r} is not UTF-8") from None

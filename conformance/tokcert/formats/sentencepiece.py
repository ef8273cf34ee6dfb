"""A SentencePiece .model, which is a protobuf message."""

import struct
from array import array
from collections.abc import Iterator
from typing import Any

from tokcert.formats.format import DECODING, Format, Options
from tokcert.formats.vocabulary import ById, Vocabulary

# Field numbers and enum values of sentencepiece_model.proto.
_PIECES, _TRAINER, _MODEL_TYPE = 1, 2, 3
_TEXT, _SCORE, _TYPE = 1, 2, 3
_UNIGRAM = _NORMAL = 1
_UNKNOWN, _CONTROL = 2, 3
_FIXED_WIDTHS = {1: 8, 5: 4}


def _read_vocabulary(content: bytes, options: Options) -> Vocabulary:
    tokens: list[str] = []
    scores, unscored, markers = array("d"), set(), []
    model_type, unknown_id = _UNIGRAM, None
    for number, message in _fields(content):
        if number == _TRAINER:
            model_type = dict(_fields(message)).get(_MODEL_TYPE, model_type)
        elif number == _PIECES:
            piece = dict(_fields(message))
            if piece.get(_TYPE, _NORMAL) != _NORMAL:
                unscored.add(len(tokens))
            if piece.get(_TYPE) in (_UNKNOWN, _CONTROL):
                markers.append(len(tokens))
            if piece.get(_TYPE) == _UNKNOWN:
                unknown_id = len(tokens)
            scores.extend(struct.unpack("<f", piece.get(_SCORE, bytes(4))))
            tokens.append(piece.get(_TEXT, b"").decode("utf-8", "replace"))
    by_id = ById(scores, unscored) if model_type == _UNIGRAM else dict[int, float]()
    return Vocabulary(ById(tokens), by_id, unknown_id=unknown_id, markers=markers)


def _fields(message: bytes) -> Iterator[tuple[int, Any]]:
    at = 0
    while at < len(message):
        tag, at = _varint(message, at)
        size = _FIXED_WIDTHS.get(tag & 7)
        if size is None:
            size, at = _varint(message, at)
        if tag & 7 == 0:
            yield tag >> 3, size
        else:
            yield tag >> 3, message[at : at + size]
            at += size


def _varint(message: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while message[at] & 0x80:
        value |= (message[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | message[at] << shift, at + 1


SENTENCEPIECE = Format(
    name="sentencepiece",
    file_names=("tokenizer.model",),
    kind_of_file=".model files",
    features=frozenset((*DECODING, "tokens", "bos_eos", "literal_special_tokens")),
    read_vocabulary=_read_vocabulary,
    special_tokens_feature="bos_eos",
)

"""What a model's ids stand for: to show tokens beside ids, and to weigh ties.

The files were checked by digest and loaded by upstream, so this reads them without ceremony.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from tokcert.files import inside, read_bytes
from tokcert.host import from_json
from tokcert.model import Model

# Field numbers and enum values of sentencepiece_model.proto.
_PIECES, _TRAINER, _MODEL_TYPE = 1, 2, 3
_TEXT, _SCORE, _TYPE = 1, 2, 3
_UNIGRAM = _NORMAL = 1
_FIXED_WIDTHS = {1: 8, 5: 4}


@dataclass(frozen=True)
class Vocabulary:
    tokens: dict[int, str]
    scores: dict[int, float] = field(default_factory=dict)
    """Of a unigram model's ordinary pieces. Empty for any other model."""
    added: list[dict[str, Any]] = field(default_factory=list)

    @cached_property
    def lowest_score(self) -> float:
        return min(self.scores.values())

    def spell(self, ids: list[int]) -> list[str | None]:
        return [self.tokens.get(one) for one in ids]


def read_vocabulary(model: Model, folder: Path) -> Vocabulary:
    path = inside(folder, model.path)
    if model.format == "sentencepiece":
        return _from_proto(read_bytes(path))
    added = model.options.get("added_tokens", [])
    scores: dict[int, float] = {}
    if model.format == "vocab_txt":
        lines = read_bytes(path).decode("utf-8").removesuffix("\n").split("\n")
        tokens = dict(enumerate(line.rstrip(" \t\r") for line in lines))
    else:
        entries = document = from_json(read_bytes(path))
        if model.format == "tokenizer_json":
            entries, added = document["model"]["vocab"], document.get("added_tokens") or []
        if isinstance(entries, dict):
            tokens = {index: token for token, index in entries.items() if isinstance(index, int)}
        else:
            tokens, scores = _take_scored(entries)
            for marker in (document["model"].get("unk_id"), *(entry["id"] for entry in added)):
                scores.pop(marker, None)
    tokens.update((entry["id"], entry["content"]) for entry in added)
    return Vocabulary(tokens, scores, added)


def _take_scored(entries: list[Any]) -> tuple[dict[int, str], dict[int, float]]:
    """Lets go of each entry once it is read: XLM-R's would set the peak of a whole run."""
    tokens, scores = {}, {}
    for index, entry in enumerate(entries):
        (tokens[index], scores[index]), entries[index] = entry, None
    return tokens, scores


def _from_proto(content: bytes) -> Vocabulary:
    tokens: dict[int, str] = {}
    scores = {}
    model_type = _UNIGRAM
    for number, message in _fields(content):
        if number == _TRAINER:
            model_type = dict(_fields(message)).get(_MODEL_TYPE, model_type)
        elif number == _PIECES:
            piece = dict(_fields(message))
            if piece.get(_TYPE, _NORMAL) == _NORMAL:
                scores[len(tokens)] = struct.unpack("<f", piece.get(_SCORE, bytes(4)))[0]
            tokens[len(tokens)] = piece.get(_TEXT, b"").decode("utf-8", "replace")
    return Vocabulary(tokens, scores if model_type == _UNIGRAM else {})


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

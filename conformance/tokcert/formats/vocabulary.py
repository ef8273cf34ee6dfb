"""What a model's ids stand for: to show tokens beside ids, and to weigh ties.

The files were checked by digest and loaded by upstream, so this reads them without ceremony.
"""

import struct
from array import array
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from tokcert.protocol.host import from_json
from tokcert.storage.files import inside, read_bytes
from tokcert.suite.model import Model

# Field numbers and enum values of sentencepiece_model.proto.
_PIECES, _TRAINER, _MODEL_TYPE = 1, 2, 3
_TEXT, _SCORE, _TYPE = 1, 2, 3
_UNIGRAM = _NORMAL = 1
_FIXED_WIDTHS = {1: 8, 5: 4}

Value = TypeVar("Value")


@dataclass(frozen=True)
class Vocabulary:
    tokens: Mapping[int, str]
    scores: Mapping[int, float] = field(default_factory=dict)
    """Of a unigram model's ordinary pieces. Empty for any other model."""
    added: list[dict[str, Any]] = field(default_factory=list)

    @cached_property
    def lowest_score(self) -> float:
        return min(self.scores.values())

    def spell(self, ids: list[int]) -> list[str | None]:
        return [self.tokens.get(one) for one in ids]


@dataclass(frozen=True, eq=False)
class _ById(Mapping[int, Value]):
    """A sequence as a mapping. As a dict, each of XLM-R's would take 18 MB more."""

    listed: Sequence[Value]
    left_out: Set[int] = frozenset()
    beyond: Mapping[int, Value] = field(default_factory=dict)

    def __getitem__(self, id: int) -> Value:
        is_listed = 0 <= id < len(self.listed) and id not in self.left_out
        return self.listed[id] if is_listed else self.beyond[id]

    def __iter__(self) -> Iterator[int]:
        yield from (id for id in range(len(self.listed)) if id not in self.left_out)
        yield from self.beyond

    def __len__(self) -> int:
        return len(self.listed) - len(self.left_out) + len(self.beyond)


def read_vocabulary(model: Model, folder: Path) -> Vocabulary:
    content = read_bytes(inside(folder, model.path))
    if model.format == "sentencepiece":
        return _from_proto(content)
    if model.format == "tokenizer_json" and _lists_its_entries(content):
        return _from_unigram_json(content)
    added = model.options.get("added_tokens", [])
    if model.format == "vocab_txt":
        lines = content.decode("utf-8").removesuffix("\n").split("\n")
        tokens = dict(enumerate(line.rstrip(" \t\r") for line in lines))
    else:
        entries = document = from_json(content)
        if model.format == "tokenizer_json":
            entries, added = document["model"]["vocab"], document.get("added_tokens") or []
        tokens = {index: token for token, index in entries.items() if isinstance(index, int)}
    tokens.update((entry["id"], entry["content"]) for entry in added)
    return Vocabulary(tokens, added=added)


def _lists_its_entries(content: bytes) -> bool:
    import ijson  # Most passing runs read no vocabulary.

    start: str = next(event for place, event, _ in ijson.parse(content) if place == "model.vocab")
    return start == "start_array"


def _from_unigram_json(content: bytes) -> Vocabulary:
    """Entry by entry: parsed whole, XLM-R's would set the peak of a run."""
    import ijson

    added = next(ijson.items(content, "added_tokens"), None) or []
    contents = {entry["id"]: entry["content"] for entry in added}
    markers = {next(ijson.items(content, "model.unk_id"), None), *contents}
    tokens, scores = [], array("d")
    for id, (token, score) in enumerate(ijson.items(content, "model.vocab.item")):
        tokens.append(contents.pop(id, token))
        scores.append(score)
    unscored = {id for id in markers if id is not None and id < len(scores)}
    return Vocabulary(_ById(tokens, beyond=contents), _ById(scores, unscored), added)


def _from_proto(content: bytes) -> Vocabulary:
    tokens: list[str] = []
    scores, unscored = array("d"), set()
    model_type = _UNIGRAM
    for number, message in _fields(content):
        if number == _TRAINER:
            model_type = dict(_fields(message)).get(_MODEL_TYPE, model_type)
        elif number == _PIECES:
            piece = dict(_fields(message))
            if piece.get(_TYPE, _NORMAL) != _NORMAL:
                unscored.add(len(tokens))
            scores.extend(struct.unpack("<f", piece.get(_SCORE, bytes(4))))
            tokens.append(piece.get(_TEXT, b"").decode("utf-8", "replace"))
    return Vocabulary(_ById(tokens), _ById(scores, unscored) if model_type == _UNIGRAM else {})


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

"""Finding, for each vocabulary entry, a text that upstream encodes with it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import cycle, product
from typing import Any

from tokcert.formats.vocabulary import Vocabulary
from tokcert.suite import recipes
from tokcert.suite.loaded import LoadedModel, Refusal
from tokcert.suite.records import Record
from tokcert.suite.repeats import pack
from tokcert.suite.spelling import Spelling
from tokcert_generator.authorities.authority import authority_of
from tokcert_generator.recipes.spellings import (
    ids_or_none,
    ordinary_ids,
    own_anchors,
    spelling_for_encoding,
    stored,
)

# What an entry that continues a word is put after, and one that cannot end a word before.
_BEFORE = (
    "",
    "a",
    "1",
    "(",
    "ø",
    "ß",
    "q",
    "ы",
    "ξ",
    "ք",
    "ץ",
    "ء",
    "ठ",
    "ঠ",
    "ฐ",
    "ゐ",
    "힘",
    "中",
)
_AFTER = ("", "q", "ø", "ß", "~", "^", "中")
_BYTE_PIECE = re.compile("<0x([0-9A-F]{2})>")
_CONTINUATIONS = [bytes([byte]) for byte in range(0x80, 0xC0)]


def every_entry(
    upstream: LoadedModel, vocabulary: Vocabulary
) -> tuple[dict[str, Any], list[Record]]:
    """The recipe, and in the order of their ids, the inputs that fit no frame."""
    search = _Search(upstream, vocabulary, spelling_for_encoding(upstream, vocabulary))
    left = ordinary_ids(vocabulary)
    for before, after in search.anchors():
        left = search.try_frame(before, after, left)
    found = []
    for id in left:
        record = search.by_completing_bytes(id)
        if record:
            found.append(record)
        search.names[id] = recipes.EXCEPTION if record else search.why_not(id)
    search.names |= {entry["id"]: recipes.ADDED for entry in vocabulary.added}
    ids = range(max(search.names, default=-1) + 1)
    frame_by_id = "".join(search.names.get(id, recipes.UNREACHABLE) for id in ids)
    recipe = {"spelling": stored(search.spelling), "frames": search.frames}
    return recipe | {"frame_by_id": pack(frame_by_id)}, found


@dataclass
class _Search:
    upstream: LoadedModel
    vocabulary: Vocabulary
    spelling: Spelling
    frames: list[list[Any]] = field(default_factory=list)
    names: dict[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        added = self.vocabulary.added
        self._added_ids = {entry["id"] for entry in added}
        self._added = re.compile("|".join(re.escape(one["content"]) for one in added) or "(?!)")

    def anchors(self) -> list[tuple[str, str]]:
        if self.spelling.suffix:
            return [("", after) for after in _AFTER] + [(one, "") for one in _BEFORE[1:]]
        return [(before, "") for before in (*_BEFORE, *own_anchors(self.upstream, self.vocabulary))]

    def try_frame(self, before: str, after: str, ids: list[int]) -> list[int]:
        """Returns the ids that it does not fit."""
        ids_before, ids_after = ids_or_none(self.upstream, [before, after])
        if ids_before is None or ids_after is None:
            return ids
        if not self._added_ids.isdisjoint([*ids_before, *ids_after]):
            return ids
        texts = [before + self.spelling.text(self.vocabulary.tokens[id]) + after for id in ids]
        left = []
        for id, text, answer in zip(ids, texts, ids_or_none(self.upstream, texts), strict=True):
            if answer == [*ids_before, id, *ids_after] and not self._added.search(text):
                self.names[id] = recipes.FRAME_NAMES[len(self.frames)]
            else:
                left.append(id)
        if len(left) < len(ids):
            self.frames.append([before, ids_before, after, ids_after])
        return left

    def by_completing_bytes(self, id: int) -> Record | None:
        texts = [text for text in self._completions(id) if not self._added.search(text)]
        for text, ids in zip(texts, ids_or_none(self.upstream, texts), strict=True):
            if ids and id in ids and self._added_ids.isdisjoint(ids):
                return Record(text, answer={"ids": ids})
        return None

    def why_not(self, id: int) -> str:
        """Unreachable if it is never sought, no text holds it, or upstream's stages change it."""
        if id in self.vocabulary.markers:
            return recipes.UNREACHABLE
        entry, texts = self.vocabulary.tokens[id], list(self._completions(id))
        bare = entry.removeprefix(self.spelling.prefix).removesuffix(self.spelling.suffix)
        # An entry that continues a word cannot be at the start of one.
        start = int(bool(self.spelling.prefix) and entry.startswith(self.spelling.prefix))
        operations = authority_of(self.upstream.model.format).operations
        if texts and (_BYTE_PIECE.fullmatch(entry) or "normalize" not in operations):
            return recipes.NOT_FOUND
        try:
            if "pre_tokenize" in operations:
                pieces = self.upstream.ask("pre_tokenize", texts=texts)["pieces"]
                words = [word for one in pieces for word in one]
            else:
                words = self.upstream.ask("normalize", texts=texts)["texts"] if texts else []
        except Refusal:
            return recipes.NOT_FOUND
        survives = any(bare in word[start:] for word in words)
        return recipes.NOT_FOUND if survives else recipes.UNREACHABLE

    def _completions(self, id: int) -> Iterator[str]:
        """Texts that hold the entry's bytes, with any part of a character made whole."""
        entry = self.vocabulary.tokens[id]
        piece = _BYTE_PIECE.fullmatch(entry)
        data = bytes.fromhex(piece[1]) if piece else self.spelling.data(entry)
        heads, tails = _heads(data), _tails(data)
        count = max(len(heads), len(tails))
        for head, tail, _ in zip(cycle(heads), cycle(tails), range(count)):
            with suppress(UnicodeDecodeError):
                text = (head + data + tail).decode()
                yield from (text, f"a{text}", f"{text}q") if count == 1 else [text]


def _heads(data: bytes) -> list[bytes]:
    """What could come before the continuation bytes that it starts with."""
    loose = len(data) - len(data.lstrip(b"".join(_CONTINUATIONS)))
    if not loose:
        return [b""]
    leads = {2: range(0xC2, 0xE0), 3: range(0xE0, 0xF0), 4: range(0xF0, 0xF5)}
    heads = []
    for size in range(loose + 1, 5):
        between = list(product(_CONTINUATIONS[::3], repeat=min(1, size - loose - 1)))
        filler = b"\x90" * max(0, size - loose - 2)
        heads += [bytes([lead]) + filler + b"".join(one) for lead in leads[size] for one in between]
    return heads


def _tails(data: bytes) -> list[bytes]:
    """What could finish the character that it ends in."""
    body = data.rstrip(b"".join(_CONTINUATIONS))
    lead = body[-1] if body else 0
    size = 4 if lead >= 0xF0 else 3 if lead >= 0xE0 else 2 if lead >= 0xC0 else 0
    missing = size - 1 - (len(data) - len(body))
    return [one * missing for one in _CONTINUATIONS] if missing > 0 else [b""]

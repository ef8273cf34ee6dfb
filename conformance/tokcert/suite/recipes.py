"""Recipes: how a bulk case's file stands for its inputs and upstream's answers.

The generator holds every input that a recipe makes against upstream, and lists those for which the
recipe is wrong or incomplete as exceptions. docs/formats.md describes each recipe.
"""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Any

from tokcert.formats.vocabulary import Vocabulary
from tokcert.suite.groups import Group
from tokcert.suite.records import Record
from tokcert.suite.repeats import unpack
from tokcert.suite.spelling import Spelling

Document = Mapping[str, Any]

EVERY_ENTRY, EVERY_ID = "every_entry", "every_id"
FRAME_NAMES = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
EXCEPTION, NOT_FOUND, UNREACHABLE, ADDED = "*", "?", "!", "+"
"""What `frame_by_id` says of an entry that has no frame."""
IDS_PER_DECODE = 32


class Recipe:
    """By itself, it has nothing but exceptions."""

    def __init__(self, document: Document, group: Group, tokens: Mapping[int, str]) -> None:
        self.document, self.tokens = document, tokens
        self.spelling = Spelling(**document.get("spelling", {}))
        self._group = group
        self._exceptions = {one["index"]: one for one in document.get("exceptions", ())}
        self.prepare()

    def prepare(self) -> None:
        pass

    def count_unreached(self) -> int:
        """Of the entries that it is about, those that no text was found for."""
        return 0

    def predicted(self, index: int) -> Record:
        raise LookupError(index)

    def __getitem__(self, index: int) -> Record:
        if index in self._exceptions:
            return self._group.read_record(unpack(self._exceptions[index]))
        return self.predicted(index)


class EveryEntry(Recipe):
    """An input for each entry that a text was found for: its text, in one of a few frames."""

    def prepare(self) -> None:
        self.frame_by_id: str = unpack(self.document["frame_by_id"])
        self._frames = dict(zip(FRAME_NAMES, self.document["frames"], strict=False))
        left_out = (NOT_FOUND, UNREACHABLE, ADDED)
        self.ids = [id for id, name in enumerate(self.frame_by_id) if name not in left_out]

    def count_unreached(self) -> int:
        names = enumerate(self.frame_by_id)
        return sum(name in (NOT_FOUND, UNREACHABLE) and id in self.tokens for id, name in names)

    def predicted(self, index: int) -> Record:
        id = self.ids[index]
        before, ids_before, after, ids_after = self._frames[self.frame_by_id[id]]
        text = before + self.spelling.text(self.tokens[id]) + after
        return Record(text, answer={"ids": [*ids_before, id, *ids_after]})


class EveryId(Recipe):
    """Each id, a few at a time, between two of an ordinary token."""

    def prepare(self) -> None:
        spans = self.document["ids"]
        self.ids = [id for first, count in spans for id in range(first, first + count)]

    def predicted(self, index: int) -> Record:
        start, anchor = index * IDS_PER_DECODE, self.document["anchor"]
        ids = [anchor, *self.ids[start : start + IDS_PER_DECODE], anchor]
        text = self.spelling.joined(self.tokens[id] for id in ids)
        return Record(ids, answer={self._group.operation.output.name: text})


class WordPairs(Recipe):
    """A row is one entry that starts a word, before each of many that can end it."""

    def prepare(self) -> None:
        seconds = self.document["seconds"]
        self._seconds = {id: self.spelling.text(self.tokens[id]) for id in seconds}

    def predicted(self, index: int) -> Record:
        first, *skipped = self.document["rows"][index]
        start = " " + self.spelling.text(self.tokens[first]).lstrip(" ")
        seconds = [id for id in self._seconds if id not in skipped]
        text, ids = self.document["start"]
        text += "".join(start + self._seconds[id] for id in seconds)
        return Record(text, answer={"ids": [*ids, *(id for one in seconds for id in (first, one))]})


class Sequences(Recipe):
    """Every sequence of a few symbols, the shortest first."""

    def prepare(self) -> None:
        self._texts = sequences_of(self.document["symbols"], self.document["length"])

    def predicted(self, index: int) -> Record:
        return Record(self._texts[index], answer={"ids": self.document["ids"][index]})


def sequences_of(symbols: list[str], length: int) -> list[str]:
    return ["".join(one) for n in range(1, length + 1) for one in product(symbols, repeat=n)]


RECIPES = {
    "listed": Recipe,
    EVERY_ENTRY: EveryEntry,
    EVERY_ID: EveryId,
    "word_pairs": WordPairs,
    "sequences": Sequences,
}


def read_recipe(document: Document, group: Group, vocabulary: Callable[[], Vocabulary]) -> Recipe:
    tokens = vocabulary().tokens if "spelling" in document else {}
    return RECIPES[document["recipe"]](document, group, tokens)

"""Added tokens: literal texts that are found before the model sees anything."""

import re
from collections.abc import Iterable, Mapping, Set
from copy import copy
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from tokcert_reference.errors import InputError, UnsupportedError
from tokcert_reference.models.base import Model
from tokcert_reference.regex import patterns
from tokcert_reference.rules import implements
from tokcert_reference.steps.normalizers import Normalizer
from tokcert_reference.unicode import classes, ranges


@dataclass(frozen=True)
class AddedToken:
    content: str
    _: KW_ONLY
    single_word: bool = False  # matches only with no word character on either side
    lstrip: bool = False  # takes in the whitespace before it
    rstrip: bool = False  # takes in the whitespace after it
    normalized: bool = False  # is itself normalized, and sought in the normalized text
    special: bool = False  # can be skipped in decoding


class Found(NamedTuple):
    id: int
    text: str


@implements("0232.ids")
def assign_ids(tokens: Iterable[AddedToken], model: Model) -> dict[int, AddedToken]:
    """The model's id, or else the next after its vocabulary. A file's own ids are ignored."""
    new_ids: dict[str, int] = {}
    by_id = {}
    for token in tokens:
        if token.content:
            known = model.vocab.get(token.content)
            if known is None:
                known = new_ids.setdefault(token.content, model.size() + len(new_ids))
            by_id[known] = token
    return by_id


@implements("0232.normalized")
def spelling(token: AddedToken, normalizer: Normalizer) -> str:
    """What is sought in a text, and what the token's id decodes to."""
    return normalizer.normalize(token.content) if token.normalized else token.content


class AddedVocabulary:
    @implements("0232.not-special")
    def __init__(self, tokens: Iterable[AddedToken], model: Model, normalizer: Normalizer) -> None:
        tokens = list(tokens)
        by_id = assign_ids(tokens, model)
        sought = {id: spelling(token, normalizer) for id, token in by_id.items()}
        self.ids = {token.content: id for id, token in by_id.items()}
        # A token that is listed twice has its last flags, but decodes as normalized if either is.
        self.spellings = sought | {
            self.ids[token.content]: spelling(token, normalizer)
            for token in tokens
            if token.normalized and token.content in self.ids
        }
        self.special = {token.content for token in tokens if token.special and token.content}
        self.raw, self.normalized = (
            Finder({id: t for id, t in by_id.items() if t.normalized == wanted}, sought)
            for wanted in (False, True)
        )

    @implements("0253.ordinary-text", "0253.others-still-match")
    def with_literal_special_tokens(self) -> "AddedVocabulary":
        literal = copy(self)
        ids = {self.ids[content] for content in self.special}
        literal.raw, literal.normalized = self.raw.ignoring(ids), self.normalized.ignoring(ids)
        return literal


class Finder:
    ignored: Set[int] = frozenset()

    def __init__(self, tokens: Mapping[int, AddedToken], spellings: Mapping[int, str]) -> None:
        self.tokens = tokens
        self.ids: dict[str, int] = {}
        for id, token in tokens.items():
            if not spellings[id]:
                raise UnsupportedError(f"the added token {token.content!r} normalizes to nothing")
            if self.ids.setdefault(spellings[id], id) != id:
                raise UnsupportedError(
                    f"two added tokens normalize to {spellings[id]!r}: upstream picks one at random"
                )
        self.pattern = self.compile(list(self.ids))
        self.spaces = set(ranges.characters(self.whitespace()))
        needs_words = any(token.single_word for token in tokens.values())
        self.word_characters = classes.word_characters() if needs_words else ()

    @implements("0253.overlaps")
    def ignoring(self, ids: Set[int]) -> "Finder":
        """These tokens are still sought, and then turned down."""
        finder = copy(self)
        finder.ignored = ids
        return finder

    def compile(self, spellings: list[str]) -> re.Pattern[str]:
        return patterns.longest_of(spellings)

    def whitespace(self) -> ranges.Ranges:
        return classes.whitespace()

    @implements("0232.matched-whole", "0232.longest")
    def split(self, text: str) -> list[str | Found]:
        """The added tokens and the stretches between them, none of them empty."""
        parts: list[str | Found] = []
        done = 0
        for match in self.pattern.finditer(text):
            id, (start, end) = self.ids[match[0]], match.span()
            token = self.tokens[id]
            # A match that is turned down here still hides any shorter token inside it.
            if id in self.ignored or (
                token.single_word and not self.stands_alone(text, start, end)
            ):
                continue
            if token.lstrip:
                start = self.strip_left(text, start, done)
            if token.rstrip:
                end = self.strip_right(text, end)
            if start > end:
                raise InputError(f"{token.content!r} lies inside whitespace that is already taken")
            if done < start:
                parts.append(text[done:start])
            if start < end:
                parts.append(Found(id, text[start:end]))
            done = end
        return [*parts, text[done:]] if done < len(text) else parts

    @implements("0232.single-word")
    def stands_alone(self, text: str, start: int, end: int) -> bool:
        neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
        return not any(ranges.contains(self.word_characters, ord(c)) for c in neighbours)

    @implements("0232.lstrip")
    def strip_left(self, text: str, start: int, limit: int) -> int:
        while start > limit and text[start - 1] in self.spaces:
            start -= 1
        return max(start, limit)

    @implements("0232.rstrip")
    def strip_right(self, text: str, end: int) -> int:
        while end < len(text) and text[end] in self.spaces:
            end += 1
        return end

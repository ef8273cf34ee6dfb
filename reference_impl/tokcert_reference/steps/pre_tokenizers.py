"""The general-purpose pre-tokenizers."""

import re
from collections.abc import Iterable
from itertools import pairwise

from tokcert_reference import unicode
from tokcert_reference.cache import Cache
from tokcert_reference.regex import patterns
from tokcert_reference.regex.patterns import Pattern
from tokcert_reference.rules import implements
from tokcert_reference.unicode import classes, ranges

SCRIPTS_COUNTED_AS_HAN = ("Hiragana", "Katakana")
PROLONGED_SOUND_MARK = "\u30fc"


class PreTokenizer:
    """Splits nothing. `split` is never given an empty text, and returns no empty word."""

    needs_alignment = False  # even when only ids are wanted
    rewrites_every_character = False

    @implements("0223.none")
    def split(self, text: str) -> list[str]:
        return [text]


class Sequence(PreTokenizer):
    def __init__(self, steps: Iterable[PreTokenizer]) -> None:
        self.steps = list(steps)
        self.needs_alignment = any(step.needs_alignment for step in self.steps)
        self.rewrites_every_character = any(step.rewrites_every_character for step in self.steps)

    @implements("0223.sequence")
    def split(self, text: str) -> list[str]:
        words = [text]
        for step in self.steps:
            wholes, words = words, []
            for whole in wholes:
                words += step.split(whole)
        return words


class Split(PreTokenizer):
    def __init__(self, pattern: Pattern, behavior: str, *, invert: bool = False) -> None:
        self.pattern, self.behavior, self.invert = pattern, behavior, invert

    def split(self, text: str) -> list[str]:
        return patterns.split(text, self.pattern, self.behavior, self.invert)


@implements("0200.whitespace-split", "0223.whitespace")
def whitespace() -> PreTokenizer:
    """Runs of word characters, and runs of what is neither that nor whitespace."""
    word = classes.word_characters()
    other = ranges.complement(ranges.union(word, classes.whitespace()))
    return Split(Pattern(f"{ranges.regex(word)}+|{ranges.regex(other)}+"), "Removed", invert=True)


@implements("0221.next-line-splits", "0223.whitespace-split")
def whitespace_split() -> PreTokenizer:
    return Split(patterns.any_of(classes.whitespace()), "Removed")


@implements("0223.char-delimiter")
def char_delimiter_split(delimiter: str) -> PreTokenizer:
    return Split(patterns.literal(delimiter), "Removed")


@implements("0223.punctuation")
def punctuation(behavior: str) -> PreTokenizer:
    return Split(patterns.any_of(classes.punctuation()), behavior)


@implements("0223.digits")
def digits(*, individual: bool) -> PreTokenizer:
    return Split(patterns.any_of(classes.numbers()), "Isolated" if individual else "Contiguous")


@implements("0223.fixed-length")
def fixed_length(length: int) -> PreTokenizer:
    longest = min(length, 2**31 - 2)  # the most that `re` counts to
    return Split(Pattern(f"(?s:.{{1,{longest}}})"), "Isolated")


class UnicodeScripts(PreTokenizer):
    """A word starts where the script changes. What comes before the first script is lost."""

    def __init__(self) -> None:
        self.data = unicode.database(classes.SCRIPT_VERSION)
        self.has_script = re.compile(ranges.regex(ranges.union(*self.data.scripts.values())))
        self.scripts = Cache(self.script)

    @implements("0223.unicode-scripts")
    def script(self, character: str) -> str | None:
        """None for a character that goes with any script."""
        if character == " " or not self.has_script.match(character):
            return None
        name = self.data.script_of(ord(character))
        if name in SCRIPTS_COUNTED_AS_HAN or character == PROLONGED_SOUND_MARK:
            return "Han"
        return name

    @implements("0223.unicode-scripts")
    def split(self, text: str) -> list[str]:
        starts, current = [], None
        for index, character in enumerate(text):
            script = self.scripts[character]
            if script not in (None, current):
                starts.append(index)
                current = script
        return [text[start:end] for start, end in pairwise([*starts, len(text)])]

"""Translates tiktoken's patterns, whose engine, fancy-regex, differs little from Oniguruma."""

import re

from tokcert_reference.regex import oniguruma, oniguruma_classes
from tokcert_reference.regex.patterns import Pattern
from tokcert_reference.rules import implements
from tokcert_reference.unicode.ranges import Ranges

# What the two engines read differently, and no published rank file uses.
_OTHER_MEANING = re.compile(r"\\[wWbBhHZG]|\[:\^?[a-z]+:\]|\(\?[i-]*m|\}\?|\{,|--|~~")


class Translator(oniguruma.Translator):
    @implements("0248.pattern-syntax")
    def is_possessive_after_braces(self) -> bool:
        return bool(self.take(r"\+"))

    @implements("0248.pattern-syntax")
    def anchor(self) -> str | None:
        if end := self.take("[$^]"):
            return r"\A" if end[0] == "^" else r"\Z"
        return super().anchor()

    def ignoring_case(self, members: Ranges) -> Ranges:
        """One character never matches two here."""
        self.folded = ""
        return oniguruma_classes.with_other_cases(members)


def translate(pattern: str) -> Pattern:
    translator = Translator(pattern)
    if other := _OTHER_MEANING.search(pattern):
        raise translator.unsupported(other[0])
    return translator.translated()

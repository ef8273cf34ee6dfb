"""Finding, replacing and splitting, as `tokenizers` does them with any kind of pattern."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise

from tokcert_reference.rules import implements
from tokcert_reference.text import alignment
from tokcert_reference.text.alignment import Aligned, Span
from tokcert_reference.unicode import ranges
from tokcert_reference.unicode.ranges import Ranges

BEHAVIORS = ("Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous")

Search = Callable[[str, int], re.Match[str] | None]

_find_astral = re.compile("[\U00010000-\U0010ffff]").search


class Pattern:
    """An `re` pattern, matched by Oniguruma's rules of iteration."""

    def __init__(self, source: str, *, may_be_empty: bool = False) -> None:
        self.source, self.may_be_empty = f"({source})", may_be_empty
        self.first_plane_regex = re.compile(ranges.for_first_plane(self.source))

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.source)

    def regex_for(self, text: str) -> re.Pattern[str]:
        """For speed: a text with nothing above U+FFFF is matched against shorter classes."""
        return self.first_plane_regex if text.isascii() or not _find_astral(text) else self.regex

    @cached_property
    def can_use_re_split(self) -> bool:
        """For speed: with no empty match and no inner group, `re.split` finds what `spans` does."""
        return not self.may_be_empty and self.first_plane_regex.groups == 1

    def occurs_in(self, text: str) -> bool:
        return self.searcher(text)(text, 0) is not None

    def searcher(self, text: str) -> Search:
        return self.regex_for(text).search

    @implements("0224.pattern")
    def spans(self, text: str) -> Iterator[Span]:
        """An empty match does not count right after another match, nor in an empty text."""
        search, position, last_end = self.searcher(text), 0, None
        while text and position <= len(text) and (match := search(text, position)):
            if match.start() == match.end() == last_end:
                position += 1
            else:
                yield match.span()
                position = last_end = match.end()

    def replace(self, text: str, content: str) -> str:
        if not self.occurs_in(text):
            return text
        if self.can_use_re_split and not isinstance(text, Aligned):
            return content.join(self.regex_for(text).split(text)[::2])
        return alignment.splice(text, ((*span, content) for span in self.spans(text)))

    def cut(self, text: str) -> list[str]:
        """Gap, match, gap, and so on to a last gap. Gaps may be empty."""
        if self.can_use_re_split:
            return self.regex_for(text).split(text)
        bounds = [0, *(bound for span in self.spans(text) for bound in span), len(text)]
        plain = str(text)
        return [plain[start:end] for start, end in pairwise(bounds)]


class ResumingPattern(Pattern):
    """One with `\\G`, which `re` lacks: it reads one way where a search starts, another after."""

    can_use_re_split = False

    def __init__(self, at_start: Pattern, elsewhere: Pattern) -> None:
        self.at_start, self.elsewhere = at_start, elsewhere

    @implements("0249.resumes")
    def searcher(self, text: str) -> Search:
        match, search = self.at_start.regex_for(text).match, self.elsewhere.regex_for(text).search
        return lambda text, position: match(text, position) or search(text, position)


def any_of(members: Ranges) -> Pattern:
    return Pattern(ranges.regex(members))


def literal(text: str) -> Pattern:
    return Pattern(re.escape(text), may_be_empty=not text)


@implements("0232.longest")
def longest_of(texts: list[str]) -> re.Pattern[str]:
    """Finds the leftmost of some texts, and of those the longest."""
    return re.compile("|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)")


@implements("0224.removed", "0224.isolated", "0224.invert")
def split(text: str, pattern: Pattern, behavior: str, invert: bool = False) -> list[str]:
    """Split at the delimiters, which are the matches or, inverted, the gaps between them."""
    parts = pattern.cut(text)
    if behavior == "Removed":
        parts = alignment.carve(text, parts)[1 if invert else 0 :: 2]
    elif behavior == "Isolated":
        parts = alignment.carve(text, parts)
    else:
        parts = alignment.carve(text, join_neighbours(parts, behavior, invert))
    return [*filter(None, parts)]


def join_neighbours(parts: list[str], behavior: str, invert: bool) -> list[str]:
    groups: list[list[str]] = []
    previous = False
    for index, part in enumerate(parts):
        is_match = index % 2 == 1
        if part or is_match:
            is_delimiter = is_match != invert
            if groups and joins(behavior, previous, is_delimiter):
                groups[-1].append(part)
            else:
                groups.append([part])
            previous = is_delimiter
    return [*map("".join, groups)]


@implements("0224.merged-with-previous", "0224.merged-with-next", "0224.contiguous")
def joins(behavior: str, left_is_delimiter: bool, right_is_delimiter: bool) -> bool:
    """Whether two neighbours stay in one piece."""
    if behavior == "MergedWithPrevious":
        return right_is_delimiter and not left_is_delimiter
    if behavior == "MergedWithNext":
        return left_is_delimiter and not right_is_delimiter
    return left_is_delimiter == right_is_delimiter

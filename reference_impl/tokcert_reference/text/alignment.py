"""Text that remembers where each of its characters came from.

Steps are written once, for `str`. Given an `Aligned` in its place, slicing, `translate` and the
functions here carry the spans along, so offsets cost nothing until someone wants them.
"""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterable
from typing import Any

from tokcert_reference.rules import implements

Span = tuple[int, int]
# An output character, and 1 if it is inserted, 0 if it takes the place of the next input
# character, or -n if it takes the place of that one and n more.
Edit = tuple[str, int]


class Aligned(str):
    spans: list[Span]  # per character, in the original text
    origin: int  # where this stretch starts in the original text

    def __getitem__(self, key: Any) -> str:
        text = str.__getitem__(self, key)
        if not isinstance(key, slice):
            return text
        spans = self.spans[key]
        return aligned(text, spans, spans[0][0] if spans else self.origin)

    def translate(self, table: Any) -> str:
        """Whatever a character turns into has that character's span."""
        return expand(self, [character.translate(table) for character in self])


def aligned(text: str, spans: list[Span], origin: int) -> Aligned:
    result = Aligned(text)
    result.spans, result.origin = spans, origin
    return result


def track(text: str) -> Aligned:
    return aligned(text, [(index, index + 1) for index in range(len(text))], 0)


@implements("0236.through-normalizer")
def expand(text: Aligned, parts: list[str]) -> Aligned:
    """Put one part, which may be empty, in the place of each character."""
    spans = [span for span, part in zip(text.spans, parts, strict=True) for _ in part]
    return aligned("".join(parts), spans, text.origin)


@implements("0236.spaces")
def spell_bytes(text: str, stand_ins: str) -> str:
    """Write each UTF-8 byte as a character."""
    if isinstance(text, Aligned):
        return expand(text, [spell_bytes(character, stand_ins) for character in text])
    return codecs.charmap_decode(text.encode(), "strict", stand_ins)[0]


@implements("0236.spaces")
def prepend(text: str, prefix: str) -> str:
    """The prefix shares the span of the first character, which must exist."""
    if isinstance(text, Aligned):
        first = text.spans[0] if prefix else (text.origin, text.origin)  # as upstream has it
        return aligned(prefix + text, [first] * (len(prefix) + 1) + text.spans[1:], text.origin)
    return prefix + text


@implements("0236.through-normalizer", "0236.spaces")
def splice(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    """Replace stretches, given in order. A replacement has the span of the last character."""
    plain, parts, spans, done = str(text), [], [], 0
    for start, end, content in replacements:
        parts += [plain[done:start], content]
        if isinstance(text, Aligned):
            last = text.spans[end - 1] if end else (text.origin, text.origin)
            spans += text.spans[done:start] + [last] * len(content)
        done = end
    result = "".join(parts) + plain[done:]
    if isinstance(text, Aligned):
        return aligned(result, spans + text.spans[done:], text.origin)
    return result


def realign(text: str, result: str, edits: Callable[[], Iterable[Edit]]) -> str:
    """Give `result` its spans, by the edits that made it from `text`."""
    if not isinstance(text, Aligned):
        return result
    spans, used = [], 0
    for _, change in edits():
        if change > 0:
            spans.append(text.spans[used - 1] if used else (text.origin, text.origin))
        else:
            spans.append(text.spans[used])
            used += 1 - change
    return aligned(result, spans, text.origin)


def carve(text: str, parts: list[str]) -> list[str]:
    """Give their spans to parts that, joined, spell `text`."""
    if not isinstance(text, Aligned):
        return parts
    carved, start = [], 0
    for part in parts:
        carved.append(text[start : start + len(part)])
        start += len(part)
    return carved


def starts_the_input(text: str) -> bool:
    """Whether the first character came from the first character of the original text."""
    assert isinstance(text, Aligned)
    return text.spans[0][0] == 0

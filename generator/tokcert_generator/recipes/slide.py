"""Texts in which something that must not be cut lies across each power of two."""

from collections.abc import Iterator

_MARK = "|"
_FILLER = "information "
_UNITS = (("utf-8", 1), ("utf-16-le", 2), ("utf-32-le", 4))


def slid_texts(marked: str, first: int, last: int) -> Iterator[str]:
    """A text for each unit of length, with the mark at each power of two from `first` to `last`.

    Without a mark, `marked` is one character, and each place inside it gets a text.
    """
    if _MARK in marked:
        before, after = marked.split(_MARK, 1)
        yield from slid_halves(before, after, first, last)
        return
    for unit in _UNITS:
        for inside in range(1, _size(marked, unit)):
            yield _slid(marked, inside, unit, first, last)


def slid_halves(before: str, after: str, first: int, last: int) -> list[str]:
    return [_slid(before + after, _size(before, unit), unit, first, last) for unit in _UNITS]


def _slid(text: str, cut: int, unit: tuple[str, int], first: int, last: int) -> str:
    parts, size = [], 0
    for power in (1 << n for n in range(last.bit_length()) if 1 << n >= first):
        if (gap := power - cut - size) >= 0:
            parts += [_filler(gap), text, " "]
            size += gap + _size(text, unit) + 1
    return "".join([*parts, "end"])


def _filler(length: int) -> str:
    """Ordinary words, and a short one to make up the length."""
    words = max(0, length - 2) // len(_FILLER)
    rest = length - words * len(_FILLER)
    return _FILLER * words + ("a" * (rest - 1) + " " if rest else "")


def _size(text: str, unit: tuple[str, int]) -> int:
    codec, width = unit
    return len(text.encode(codec)) // width

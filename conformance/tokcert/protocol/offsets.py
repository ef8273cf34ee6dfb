"""Offsets, from the scalar values that oracles count to the unit that an adapter counts."""

from itertools import accumulate
from typing import NamedTuple

_CODECS = {"utf8": ("utf-8", 1), "utf16": ("utf-16-le", 2)}


class Texts(NamedTuple):
    """What offsets point into."""

    text: str
    pair: str | None
    in_pair: list[bool] | None


def offsets_in_unit(offsets: list[list[int]], texts: Texts, unit: str) -> list[list[int]]:
    if unit == "scalar":
        return offsets
    positions = [_positions(text, unit) for text in (texts.text, texts.pair or "")]
    in_pair = texts.in_pair or [False] * len(offsets)
    return [
        [positions[side][min(end, len(positions[side]) - 1)] for end in span]
        for span, side in zip(offsets, in_pair, strict=False)
    ]


def _positions(text: str, unit: str) -> list[int]:
    codec, width = _CODECS[unit]
    return [0, *accumulate(len(character.encode(codec)) // width for character in text)]

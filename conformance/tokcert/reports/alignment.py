"""An example's two answers, lined up so that what differs stands in one column."""

import json
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from tokcert.console.text import first_difference, quoted
from tokcert.protocol.operations import Display, output_named
from tokcert.reports.example_wording import shown_tokens, spelled_token
from tokcert.reports.types import (
    Example,
)

_BEFORE, _TOKENS_SHOWN = 2, 14
_CHARACTERS_BEFORE, _CHARACTERS_SHOWN = 16, 80
_LONGEST_TOKEN = 32


class Chip(NamedTuple):
    label: str
    detail: str


class Column(NamedTuple):
    is_same: bool
    expected: list[Chip]
    actual: list[Chip]


class Alignment(NamedTuple):
    columns: list[Column]
    skipped: int
    """How many agree before the first column."""
    has_more: bool


def align(example: Example) -> Alignment | None:
    """The part around the first difference. None unless there are two answers."""
    expected, actual = example["expected"], example["actual"]
    if expected is None or actual is None:
        return None
    is_text = isinstance(expected, str)
    before, room = (_CHARACTERS_BEFORE, _CHARACTERS_SHOWN) if is_text else (_BEFORE, _TOKENS_SHOWN)
    start = first_difference(expected, actual) - before
    start = start if start > 1 else 0
    # The match looks further than is shown, so that the cut itself is not taken for a difference.
    sides = [list(map(repr, side[start : start + 8 * room])) for side in (expected, actual)]
    if output_named(example["aspect"]).display is not Display.PER_TOKEN:
        spans = SequenceMatcher(None, sides[0], sides[1], autojunk=False).get_opcodes()
        pairs = [(range(a, b), range(c, d)) for _, a, b, c, d in spans]
    else:
        every = range(max(map(len, sides)))
        pairs = [
            (range(len(sides[0]))[at : at + 1], range(len(sides[1]))[at : at + 1]) for at in every
        ]
    columns, left = [], room
    for above, below in pairs:
        if left > 0:
            is_same = sides[0][above.start : above.stop] == sides[1][below.start : below.stop]
            top, bottom = (
                range(start + span.start, start + span.stop)[:left] for span in (above, below)
            )
            columns.append(
                Column(is_same, _chips(example, "expected", top), _chips(example, "actual", bottom))
            )
        left -= max(len(above), len(below))
    return Alignment(columns, start, left < 0)


def _chips(example: Example, side: Literal["expected", "actual"], positions: range) -> list[Chip]:
    answer, display = example[side], output_named(example["aspect"]).display
    if isinstance(answer, str):
        text = answer[positions.start : positions.stop]
        return [Chip(quoted(text)[1:-1], "")] if text else []
    if display is Display.IDS:
        shown = shown_tokens(example, "expected_tokens" if side == "expected" else "actual_tokens")
        return [Chip(_clipped(shown[at]), str(answer[at])) for at in positions]
    if display is Display.STRINGS:
        return [Chip(_clipped(spelled_token(answer[at])), "") for at in positions]
    if display is Display.WINDOWS:
        return [
            Chip(_clipped(",".join(map(str, answer[at]))), f"window {at + 2}") for at in positions
        ]
    tokens = dict(enumerate(shown_tokens(example, "tokens")[: positions.stop]))
    return [Chip(json.dumps(answer[at]), _clipped(tokens.get(at, "<?>"))) for at in positions]


def _clipped(shown: str) -> str:
    return f"{shown[:_LONGEST_TOKEN]}…" if len(shown) > _LONGEST_TOKEN else shown

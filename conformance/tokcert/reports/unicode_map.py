"""Where in Unicode the failures lie, in squares of 256 code points."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from tokcert.reports.types import (
    Finding,
)
from tokcert.reports.wording import code_point_span

_SQUARE, _SQUARES_IN_PLANE, _PLANES = 0x100, 0x100, 17
_NO_CHARACTER = {"Cn": "unassigned", "Co": "private use"}
_KINDS_SHOWN = 8


class Square(NamedTuple):
    column: int
    row: int
    span: str
    is_assigned: bool
    findings: list[int]
    """Their numbers, from 1."""


def planes(findings: Sequence[Finding]) -> list[list[Square]]:
    """For each plane, the squares that a failing range touches."""
    numbers: dict[int, set[int]] = defaultdict(set)
    assigned: set[int] = set()
    for number, finding in enumerate(findings, 1):
        for span in finding["code_points"]:
            squares = range(span["first"] // _SQUARE, span["last"] // _SQUARE + 1)
            assigned.update(() if span["category"] in _NO_CHARACTER else squares)
            for square in squares:
                numbers[square].add(number)
    drawn: list[list[Square]] = [[] for _ in range(_PLANES)]
    for square in sorted(numbers):
        plane, place = divmod(square, _SQUARES_IN_PLANE)
        label = code_point_span(square * _SQUARE, (square + 1) * _SQUARE - 1)
        drawn[plane].append(
            Square(place % 16, place // 16, label, square in assigned, sorted(numbers[square]))
        )
    return drawn


def commonest(
    findings: Sequence[Finding], key: Literal["script", "category", "age"]
) -> list[tuple[str, int]]:
    """Failures by `script`, `category` or `age`. A code point counts once for each finding."""
    counts: Counter[str] = Counter()
    for span in (span for finding in findings for span in finding["code_points"]):
        name = span[key] if key == "category" else _NO_CHARACTER.get(span["category"], span[key])
        counts[name or "unassigned"] += span["count"]
    top = counts.most_common(_KINDS_SHOWN)
    rest = counts.total() - sum(count for _, count in top)
    return [*top, (f"{len(counts) - len(top)} more", rest)] if rest else top

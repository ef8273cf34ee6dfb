"""Sweeps: a context filled with each code point, and the answers stored as runs."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import count
from operator import sub
from typing import Any

SURROGATES = range(0xD800, 0xE000)
CODE_POINTS = 0x110000
SCALAR_VALUES = CODE_POINTS - len(SURROGATES)
BLOCK = 0x800
"""Code points in one request. The surrogates are exactly one block."""

Run = list[Any]
"""`[first, count, ids]`, or `[first, count, ids, step]` where each answer is the last plus step."""


def blocks() -> list[range]:
    starts = range(0, CODE_POINTS, BLOCK)
    return [range(start, start + BLOCK) for start in starts if start not in SURROGATES]


def fill(context: str, code_points: Iterable[int]) -> list[str]:
    parts = context.split("{}")
    return [chr(code_point).join(parts) for code_point in code_points]


def to_runs(answers: Iterable[tuple[int, list[int]]]) -> list[Run]:
    """Runs from `(code point, ids)` in rising order."""
    runs: list[Run] = []
    previous: list[int] = []
    following = -1
    for code_point, ids in answers:
        if not (code_point == following and _extend(runs[-1], previous, ids)):
            runs.append([code_point, 1, ids])
        following, previous = code_point + 1, ids
    return runs


def _extend(run: Run, previous: list[int], ids: list[int]) -> bool:
    if ids == previous:
        if len(run) == 4:
            return False
    elif len(ids) != len(previous):
        return False
    elif run[1] == 1:
        run.append(list(map(sub, ids, previous)))
    elif run[3:] != [list(map(sub, ids, previous))]:
        return False
    run[1] += 1
    return True


class Runs:
    """Answers by code point."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = runs
        self._firsts = [run[0] for run in runs]

    def among(self, code_points: Sequence[int]) -> dict[int, list[int]]:
        """The answers that the runs have for these code points, in their order."""
        if isinstance(code_points, range):
            return self._between(code_points.start, code_points.stop)
        answers = {}
        for code_point in code_points:
            index = bisect_right(self._firsts, code_point) - 1
            if index >= 0 and code_point < self._firsts[index] + self._runs[index][1]:
                answers[code_point] = _answer(self._runs[index], code_point)
        return answers

    def _between(self, start: int, stop: int) -> dict[int, list[int]]:
        answers: dict[int, list[int]] = {}
        begin = max(0, bisect_right(self._firsts, start) - 1)
        for run in self._runs[begin : bisect_right(self._firsts, stop - 1)]:
            covered = range(max(start, run[0]), min(stop, run[0] + run[1]))
            ids = _answer(run, covered.start)
            if len(run) == 3:
                answers.update(dict.fromkeys(covered, ids))
            else:
                columns = map(count, ids, run[3])
                answers.update(zip(covered, map(list, zip(*columns, strict=True)), strict=False))
        return answers


def _answer(run: Run, code_point: int) -> list[int]:
    distance = code_point - run[0]
    if len(run) == 3 or distance == 0:
        return list(run[2])
    return [first + distance * step for first, step in zip(run[2], run[3], strict=True)]

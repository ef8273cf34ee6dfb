"""Sweeps: a context filled with each code point, and the answers stored as runs."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby, islice, repeat
from operator import sub
from typing import Any

SURROGATES = range(0xD800, 0xE000)
CODE_POINTS = 0x110000
BLOCK = 0x800
"""Code points in one request. The surrogates are exactly one block."""

PERIOD = 64
"""Code points that share all but their last UTF-8 byte, so byte-level answers repeat with it."""

Run = list[Any]
"""`[first, count, ids]`, then perhaps `step`, then perhaps `times, leap`: see docs/formats.md."""


def blocks() -> list[range]:
    starts = range(0, CODE_POINTS, BLOCK)
    return [range(start, start + BLOCK) for start in starts if start not in SURROGATES]


def fill(context: str, code_points: Iterable[int]) -> list[str]:
    parts = context.split("{}")
    return list(map(str.join, map(chr, code_points), repeat(parts)))


def to_runs(answers: Iterable[tuple[int, list[int]]]) -> list[Run]:
    """Runs from `(code point, ids)` in rising order."""
    runs: list[Run] = []
    previous: list[int] = []
    following = -1
    for code_point, ids in answers:
        if not (code_point == following and _extend(runs[-1], previous, ids)):
            runs.append([code_point, 1, ids])
        following, previous = code_point + 1, ids
    return _folded(runs)


def _folded(runs: list[Run]) -> list[Run]:
    """Runs that recur every PERIOD, with their ids a constant leap apart, become one."""
    folded = []
    awaited: dict[int, tuple[Run, Run]] = {}
    for run in runs:
        head, last = awaited.pop(run[0], (None, None))
        if not (head and last and _recur(head, last, run)):
            folded.append(head := list(run))
        awaited[run[0] + PERIOD] = head, run
    return folded


def _recur(head: Run, last: Run, run: Run) -> bool:
    if (run[1], len(run[2]), run[3:]) != (last[1], len(last[2]), last[3:]):
        return False
    leap = list(map(sub, run[2], last[2]))
    if len(head) < 6:
        head[3:] = [head[3] if len(head) == 4 else [], 1, leap]
    elif head[5] != leap:
        return False
    head[4] += 1
    return True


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
        self._folded, many = runs, len(runs)
        places = sorted(
            first * many + at
            for at, run in enumerate(runs)
            for first in range(run[0], run[0] + PERIOD * (run[4] if len(run) > 4 else 1), PERIOD)
        )
        self._firsts = array("i", [place // many for place in places])
        self._origins = array("i", [place % many for place in places])

    def _run(self, index: int) -> Run:
        """Unfolded only now: all at once, a byte-level sweep's would take 50 MB."""
        run, first = self._folded[self._origins[index]], self._firsts[index]
        if len(run) < 6:
            return run
        head, size, ids, step, _, leap = run
        ids = [id + (first - head) // PERIOD * by for id, by in zip(ids, leap, strict=True)]
        return [first, size, ids, step] if step else [first, size, ids]

    def among(self, code_points: Sequence[int]) -> dict[int, list[int]]:
        """The answers that the runs have for these code points, in their order."""
        answers: dict[int, list[int]] = {}
        for covered, ids in self._covering(code_points):
            answers.update(zip(covered, ids, strict=True))
        return answers

    def ids_of(self, code_points: Sequence[int]) -> list[list[int]]:
        """The values of `among`."""
        answers: list[list[int]] = []
        for _, ids in self._covering(code_points):
            answers += ids
        return answers

    def _covering(self, code_points: Sequence[int]) -> Iterator[tuple[range, Iterable[list[int]]]]:
        for span in _spans(code_points):
            begin = max(0, bisect_right(self._firsts, span.start) - 1)
            for run in map(self._run, range(begin, bisect_right(self._firsts, span.stop - 1))):
                covered = range(max(span.start, run[0]), min(span.stop, run[0] + run[1]))
                if len(run) == 3:
                    yield covered, repeat(list(run[2]), len(covered))
                    continue
                ids = (id + (covered.start - run[0]) * by for id, by in zip(*run[2:], strict=True))
                rows = zip(*map(count, ids, run[3]), strict=True)
                yield covered, map(list, islice(rows, len(covered)))


def _spans(code_points: Sequence[int]) -> Iterator[range]:
    """Each stretch of neighbours."""
    if isinstance(code_points, range):
        yield code_points
        return
    for _, places in groupby(range(len(code_points)), lambda at: code_points[at] - at):
        neighbours = list(places)
        yield range(code_points[neighbours[0]], code_points[neighbours[-1]] + 1)

"""What the oracles say about code points, so that no result depends on Python's own tables."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tokcert.suite.sweeps import CODE_POINTS

SEVERITIES = ("ASCII", "living scripts", "rare", "unassigned")


class Character(NamedTuple):
    category: str
    age: str
    script: str
    severity: int
    """An index into SEVERITIES."""


class Characters:
    def __init__(self, runs: Sequence[Sequence[Any]], edges: list[int]) -> None:
        self.edges = edges
        self._firsts = [run[0] for run in runs]
        self._characters = [Character(*run[1:]) for run in runs]

    def __getitem__(self, code_point: int) -> Character:
        return self._characters[bisect_right(self._firsts, code_point) - 1]

    def runs(self) -> Iterator[tuple[int, int, Character]]:
        """`(start, stop, character)` for each run of alike code points."""
        return zip(self._firsts, [*self._firsts[1:], CODE_POINTS], self._characters, strict=True)

    def severity(self, text: str) -> int:
        """A text is as rare as its rarest character."""
        return 0 if text.isascii() else max(self[ord(one)].severity for one in set(text))

"""The search for the best-scoring segmentation, which both libraries' unigram share."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby

from tokcert_reference.rules import implements

Candidate = tuple[int, int | None, float]  # a piece's end, its id or None if unknown, its score


class Viterbi:
    def __init__(
        self,
        pieces: Mapping[str, int],
        scores: Sequence[float],
        unknown_id: int,
        unknown_score: float,
    ) -> None:
        self.pieces, self.scores = pieces, scores
        self.unknown_id, self.unknown_score = unknown_id, unknown_score
        self.longest_piece = max(1, max(map(len, pieces), default=0))

    @implements("0205.best-path", "0226.best-path", "0215.long-words")
    def best_path(self, text: str) -> list[tuple[int, str]]:
        """The id and text of each piece. Each unknown character is a piece of its own."""
        # For each place, the best path that ends there: its total, its last piece's id and start.
        totals = [0.0] * (len(text) + 1)
        last_piece: list[tuple[int, int] | None] = [None] * (len(text) + 1)
        for start in range(len(text)):
            if abs(totals[start]) > self.rebase_threshold():
                self.rebase(totals, start)
            for end, id, score in self.candidates(text, start):
                total = self.add(totals[start], score)
                if last_piece[end] is None or self.beats(total, totals[end]):
                    totals[end] = total
                    last_piece[end] = (self.take_unknown() if id is None else id, start)
        path, end = [], len(text)
        while piece := last_piece[end]:
            id, start = piece
            path.append((id, text[start:end]))
            end = start
        return path[::-1]

    @implements("0205.any-piece-length", "0205.code-points", "0205.unknown-step", "0226.unknown")
    def candidates(self, text: str, start: int) -> list[Candidate]:
        """The pieces that the text has at `start`, shortest first.

        A character that is no piece by itself is a candidate too, as unknown.
        """
        found: list[Candidate] = []
        if text[start] not in self.pieces:
            found.append((start + 1, None, self.unknown_score))
        for end in range(start + 1, self.furthest_end(text, start) + 1):
            if text[start:end] in self.pieces:
                id = self.pieces[text[start:end]]
                found.append((end, id, self.scores[id]))
        return found

    def furthest_end(self, text: str, start: int) -> int:
        """For speed: no piece ends later, and trying every end would take quadratic time."""
        return min(len(text), start + self.longest_piece)

    @implements("0221.float64-per-piece")
    def add(self, total: float, score: float) -> float:
        return total + score

    @implements("0221.float64-per-piece", "0240.exact-ties")
    def beats(self, total: float, best: float) -> bool:
        """On a tie the earlier start stays, so the longest last piece wins."""
        return total > best

    def take_unknown(self) -> int:
        return self.unknown_id

    def rebase_threshold(self) -> float:
        return math.inf

    def rebase(self, totals: list[float], start: int) -> None:
        """Count from zero again at `start`, before rounding swamps the scores."""
        base, stop = totals[start], start + self.longest_piece + 1
        totals[start:stop] = [self.add(total, -base) for total in totals[start:stop]]


@implements("0205.fuses-unknown", "0226.fuses-unknown")
def fuse_unknowns(path: list[tuple[int, str]], unknown_id: int) -> list[tuple[int, str]]:
    """A run of unknown pieces becomes one."""
    fused: list[tuple[int, str]] = []
    for is_unknown, run in groupby(path, lambda piece: piece[0] == unknown_id):
        if is_unknown:
            fused.append((unknown_id, "".join(text for _, text in run)))
        else:
            fused += run
    return fused

"""The search for the best-scoring segmentation, which both libraries' unigram share."""

import math
from collections.abc import Mapping, Sequence

_HEAD = 3  # characters by which the longest possible piece is looked up


class Viterbi:
    """Adds scores in float64."""

    def __init__(
        self,
        pieces: Mapping[str, int],
        scores: Sequence[float],
        unknown_id: int,
        unknown_score: float,
    ) -> None:
        self.pieces, self.scores = pieces, scores
        self.unknown_id, self.unknown_score = unknown_id, unknown_score
        by_length = sorted(pieces, key=len)
        self.longest = max(len(by_length[-1]), 1) if by_length else 1
        self.reach = {piece[:_HEAD]: len(piece) for piece in by_length}

    def add(self, total: float, score: float) -> float:
        return total + score

    def beats(self, challenger: float, best: float) -> bool:
        """On a tie the earlier start stays, so the longest last piece wins."""
        return challenger > best

    def rebase_threshold(self) -> float:
        return math.inf

    def take_unknown(self) -> int:
        return self.unknown_id

    def best_path(self, text: str) -> list[tuple[int, str]]:
        """The id and text of each piece. Each unknown character is a piece of its own."""
        size, piece_id, scores = len(text), self.pieces.get, self.scores
        add, beats, reach, threshold = self.add, self.beats, self.reach.get, self.rebase_threshold()
        totals = [0.0] * (size + 1)  # of the best path that ends here
        last: list[tuple[int, int] | None] = [None] * (size + 1)  # its last piece's id and start
        for start in range(size):
            if not -threshold <= totals[start] <= threshold:
                self.rebase(totals, start)
            here = totals[start]
            furthest = start + reach(text[start : start + _HEAD], _HEAD - 1)
            for end in range(start + 1, (furthest if furthest < size else size) + 1):
                id = piece_id(text[start:end])
                if id is not None:
                    total = add(here, scores[id])
                    if last[end] is None or beats(total, totals[end]):
                        totals[end], last[end] = total, (id, start)
                elif end == start + 1:
                    total = add(here, self.unknown_score)
                    if last[end] is None or beats(total, totals[end]):
                        totals[end], last[end] = total, (self.take_unknown(), start)
        path, end = [], size
        while step := last[end]:
            path.append((step[0], text[step[1] : end]))
            end = step[1]
        return path[::-1]

    def rebase(self, totals: list[float], start: int) -> None:
        """Count from zero again at `start`, before rounding swamps the scores."""
        base, stop = totals[start], start + self.longest + 1
        totals[start:stop] = [self.add(total, -base) for total in totals[start:stop]]


def fuse_unknowns(path: list[tuple[int, str]], unknown_id: int) -> list[tuple[int, str]]:
    """A run of unknown pieces becomes one."""
    fused: list[tuple[int, str]] = []
    run: list[str] = []
    for piece in path:
        if piece[0] == unknown_id:
            run.append(piece[1])
            continue
        if run:
            fused.append((unknown_id, "".join(run)))
            run = []
        fused.append(piece)
    return [*fused, (unknown_id, "".join(run))] if run else fused

"""The search for the best-scoring segmentation, which both libraries' unigram share."""

import math
import operator
import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain

from tokcert_reference.cache import Cache
from tokcert_reference.rules import implements

Candidate = tuple[int, int | None, float]
# The caches hold tuples, which the garbage collector need not walk.
Candidates = tuple[Candidate, ...]

_WORD = re.compile("(?s).[^\u2581]*")
_HEAD = 3  # characters by which the longest possible piece is looked up


class Viterbi:
    sum_type = "d"  # float64, as `array` names it
    # On a tie the earlier start stays, so the longest last piece wins.
    beats = staticmethod(operator.gt)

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
        # Most models have no piece that reaches into the next word, so their words repeat.
        self.spans_words = any("\u2581" in piece[1:] for piece in pieces)

    def add(self, total: float, score: float) -> float:
        """The float64 sum of two float32 values, rounded to float32, is their float32 sum."""
        return array(self.sum_type, [total + score])[0]

    def rebase_threshold(self) -> float:
        return math.inf

    def take_unknown(self) -> int:
        return self.unknown_id

    @implements("0205.any-piece-length", "0205.code-points", "0205.unknown-step", "0226.unknown")
    def candidates(self, window: str) -> Candidates:
        """The length, id and score of each piece that starts the window, shortest first.

        A first character that is no piece by itself is a candidate too, with no id.
        """
        pieces, scores = self.pieces, self.scores
        found: list[Candidate] = [] if window[0] in pieces else [(1, None, self.unknown_score)]
        piece = ""
        for character in window[: self.reach.get(window[:_HEAD], _HEAD - 1)]:
            piece += character
            if piece in pieces:
                id = pieces[piece]
                found.append((len(piece), id, scores[id]))
        return tuple(found)

    @cached_property
    def cached_candidates(self) -> Cache[str, Candidates]:
        return Cache(self.candidates)

    def word_lattice(self, word: str) -> tuple[Candidates, ...]:
        """A window is as much text as a piece could cover."""
        longest, candidates = self.longest, self.cached_candidates
        return tuple([candidates[word[start : start + longest]] for start in range(len(word))])

    @cached_property
    def cached_lattices(self) -> Cache[str, tuple[Candidates, ...]]:
        return Cache(self.word_lattice)

    def lattice(self, text: str) -> Iterable[Candidates]:
        """The candidates at each place."""
        words = [text] if self.spans_words else _WORD.findall(text)
        return chain.from_iterable(map(self.cached_lattices.__getitem__, words))

    @implements("0205.best-path", "0226.best-path", "0215.long-words")
    def best_path(self, text: str) -> list[tuple[int, str]]:
        """The id and text of each piece. Each unknown character is a piece of its own."""
        size, beats, threshold = len(text), self.beats, self.rebase_threshold()
        rounded = array(self.sum_type, [0.0])  # does what `add` does, with no call
        totals = [0.0] * (size + 1)  # of the best path that ends here
        last: list[tuple[int, int] | None] = [None] * (size + 1)  # its last piece's id and start
        for start, found in enumerate(self.lattice(text)):
            if abs(here := totals[start]) > threshold:
                self.rebase(totals, start)
                here = totals[start]
            for length, id, score in found:
                rounded[0] = here + score
                total, end = rounded[0], start + length
                if last[end] is None or beats(total, totals[end]):
                    totals[end] = total
                    last[end] = (self.take_unknown() if id is None else id, start)
        path, end = [], size
        while step := last[end]:
            path.append((step[0], text[step[1] : end]))
            end = step[1]
        return path[::-1]

    def rebase(self, totals: list[float], start: int) -> None:
        """Count from zero again at `start`, before rounding swamps the scores."""
        base, stop = totals[start], start + self.longest + 1
        totals[start:stop] = [self.add(total, -base) for total in totals[start:stop]]


@implements("0205.fuses-unknown", "0226.fuses-unknown")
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

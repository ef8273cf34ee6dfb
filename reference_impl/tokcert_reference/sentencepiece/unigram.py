"""SentencePiece's unigram: float32 scores, over the whole text at once.

Rounding depends on all that came before, so a word's answer cannot be cached.
"""

from array import array

from tokcert_reference.models import viterbi
from tokcert_reference.rules import implements
from tokcert_reference.sentencepiece.pieces import Pieces
from tokcert_reference.sentencepiece.vocabulary import PieceType

MATCHABLE_TYPES = (PieceType.NORMAL, PieceType.USER_DEFINED)  # ADR 0013
UNKNOWN_PENALTY = 10.0
PENALTY_FLOOR = 0.0  # ADR 0013: upstream has none
REBASE_THRESHOLD = 100_000.0


def float32(value: float) -> float:
    return array("f", [value])[0]


@implements(
    "0013.types-from-file",
    "0205.any-piece-length",
    "0207.byte-pieces-not-text",
    "0207.user-defined",
    "0207.unused",
)
def matchable(pieces: Pieces) -> dict[str, int]:
    return pieces.by_text(MATCHABLE_TYPES)


@implements("0013.unknown-penalty")
def lowest_score(pieces: Pieces) -> float:
    normal_scores = [pieces.scores[id] for id in pieces.ids_of([PieceType.NORMAL])]
    return min([PENALTY_FLOOR, *normal_scores])


@implements("0207.user-defined", "0210.rival-user-defined")
def user_defined_score(piece: str) -> float:
    """The file's own score is ignored. This one is high, but can still lose."""
    return 0.1 * (len(piece.encode()) - 1)


class Unigram(viterbi.Viterbi):
    @implements("0013.unknown-penalty")
    def __init__(self, pieces: Pieces) -> None:
        scores = list(pieces.scores)
        for piece, id in pieces.user_defined.items():
            scores[id] = self.add(0.0, user_defined_score(piece))
        unknown_score = self.add(lowest_score(pieces), -UNKNOWN_PENALTY)
        super().__init__(matchable(pieces), scores, pieces.unknown_id, unknown_score)

    def add(self, total: float, score: float) -> float:
        """The float64 sum of two float32 values, rounded to float32, is their float32 sum."""
        return float32(total + score)

    def rebase_threshold(self) -> float:
        return REBASE_THRESHOLD

    def segment(self, text: str) -> list[tuple[int, str]]:
        return self.best_path(text)

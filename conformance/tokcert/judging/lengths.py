"""Telling a length limit from a refusal: it is above every text that was answered (ADR 0256)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypedDict

from tokcert.protocol.replies import AdapterError


class Length(NamedTuple):
    """An engine may count in any of these."""

    characters: int = 0
    bytes: int = 0
    tokens: int = 0

    @classmethod
    def longest(cls, texts: Sequence[str], ids: Iterable[Sequence[int]]) -> "Length":
        # For speed, they are not encoded one by one where that cannot matter.
        wide = (text.encode(errors="surrogatepass") for text in texts if not text.isascii())
        characters = max(map(len, texts), default=0)
        return cls(characters, max([characters, *map(len, wide)]), max(map(len, ids), default=0))

    def or_longer(self, other: "Length") -> "Length":
        return Length(*map(max, self, other))


class LengthLimit(TypedDict):
    size: int
    unit: str


def length_limit(
    answered: Length, declined: Sequence[tuple[Length, AdapterError]]
) -> LengthLimit | None:
    """The number that the engine gave, if it fits what was seen. Else the longest that it took."""
    limits = []
    for at, unit in enumerate(Length._fields):
        length, error = min(declined, key=lambda pair: pair[0][at])
        if 0 < answered[at] < length[at]:
            stated = [
                size for size in error.stated_sizes or () if answered[at] <= size < length[at]
            ]
            limits.append(
                (bool(stated), LengthLimit(size=min(stated or [answered[at]]), unit=unit))
            )
    return max(limits, key=lambda pair: pair[0])[1] if limits else None

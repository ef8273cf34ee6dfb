"""The wrong answers of a catalogued fault, as faults.json holds them."""

from typing import NamedTuple

from tokcert.judging.results import Series


class Trace(NamedTuple):
    """What a fault does to one series of checks."""

    series: Series
    spans: list[list[int]]
    """`[first, last]` indexes of the checks that it fails."""
    samples: list[list[int]]
    """`[index, fingerprint]` of a few of its wrong answers."""

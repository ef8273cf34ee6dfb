"""Which failures a run keeps, of the millions that it may have. One can stand for many."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from tokcert.judging.plan import Batch
from tokcert.judging.results import Difference, fingerprint
from tokcert.suite.characters import Characters
from tokcert.suite.suite import Suite

_BULK_FAILURES_KEPT = 16
_BULK_SAMPLES = 2
_SHORT_ENOUGH_TO_HOLD = 256

Rows = list[list[int]]


def of_case(
    batch: Batch, wrong: list[int], difference: Callable[[int], Difference], pins_failures: bool
) -> list[Difference]:
    """In a bulk case the first few are kept, and the last of them stands for the rest."""
    kept = _BULK_FAILURES_KEPT if batch.group.is_bulk else len(wrong)
    failures, rest = list(map(difference, wrong[:kept])), wrong[kept:]
    if rest:
        last = failures[-1]
        if pins_failures:
            folded = map(difference, wrong[kept - 1 :])
            last.kept_fingerprint = fingerprint([[one.text, one.actual] for one in folded])
        last.count, last.others = 1 + len(rest), array("i", (batch.indexes[at] for at in rest))
    return failures


def keep_the_shortest(failures: list[Difference], suite: Suite, pins_failures: bool) -> None:
    """The shortest few stay fit for diagnosis, and so does every error, which has no answer."""
    seen: Counter[tuple[str, bool]] = Counter()
    for failure in sorted(failures, key=lambda one: len(one.text)):
        group, kind = failure.batch.group, (failure.aspect, failure.error is None)
        seen[kind] += 1
        is_among_shortest = seen[kind] <= _BULK_SAMPLES or not group.is_bulk
        if not is_among_shortest or len(failure.text) > _SHORT_ENOUGH_TO_HOLD:
            is_sample = is_among_shortest or failure.error is not None
            failure.let_go(suite, is_sample=is_sample, pins_failures=pins_failures)
        elif not group.is_bulk:
            failure.kept_is_ascii, failure.held_record = failure.is_ascii, None


def of_sweep(
    batch: Batch, wrong: list[int], expected: Rows, actual: Rows, suite: Suite, pins_failures: bool
) -> Iterator[Difference]:
    """The first two of a kind are kept, and the second stands for the rest."""
    kinds, points = defaultdict(list), batch.indexes
    for first, count in _stretches(wrong, is_merged=batch.edges_within is not None):
        kind = swept_kind(suite.characters, points[first], expected[first], actual[first])
        kinds[first if pins_failures else kind].append((first, count))
    for alike in kinds.values():
        for some in filter(None, (alike[:1], alike[1:])):
            first = some[0][0]
            failure = Difference(batch, "ids", points[first], expected[first], actual[first])
            failure.count = sum(count for _, count in some)
            failure.spans = array("i", (n for at, count in some for n in (points[at], count)))
            if pins_failures and batch.edges_within is not None:
                failure.kept_fingerprint = fingerprint(actual[first : first + failure.count])
            yield failure


def swept_kind(
    characters: Characters, code_point: int, expected: list[int], actual: list[int]
) -> tuple[str, bool, bool]:
    """Swept failures of one kind are taken to have one cause."""
    return characters[code_point].category, len(actual) > len(expected), len(actual) < len(expected)


def _stretches(positions: Sequence[int], *, is_merged: bool) -> list[tuple[int, int]]:
    """`(first, count)` for each run of neighbours, or for each position by itself."""
    if is_merged and positions and positions[-1] - positions[0] == len(positions) - 1:
        return [(positions[0], len(positions))]
    stretches: list[tuple[int, int]] = []
    for position in positions:
        if is_merged and stretches and sum(stretches[-1]) == position:
            stretches[-1] = (stretches[-1][0], stretches[-1][1] + 1)
        else:
            stretches.append((position, 1))
    return stretches

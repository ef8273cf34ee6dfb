"""One cause per bug, the worst first."""

from collections.abc import Sequence

from tokcert.diagnosis.adapter_mistakes import find_adapter_mistakes
from tokcert.diagnosis.catalogue import KnownFault, read_known_faults
from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.known_faults import match_known_faults
from tokcert.diagnosis.no_answer import group_errors
from tokcert.diagnosis.smallest_case import CaseSizes
from tokcert.diagnosis.unknown import group_unknown
from tokcert.judging.results import Difference, Results
from tokcert.judging.run import Run
from tokcert.suite.model import is_stock_profile
from tokcert.suite.suite import Suite

_WIDESPREAD = 1 / 3


def causes_of(run: Run) -> list[Cause[Difference]]:
    return diagnose(run.results, run.suite)


def diagnose(
    results: Results, suite: Suite, faults: Sequence[KnownFault] | None = None
) -> list[Cause[Difference]]:
    """`faults` defaults to all that the suite has recorded."""
    if not results.failures:
        return []
    faults = read_known_faults(suite) if faults is None else faults
    causes, left = match_known_faults(results.failures, results, suite, faults)
    sizes = CaseSizes(suite, results, faults)
    doubtful = [
        cause
        for cause in causes
        if _is_part_of_a_wider_bug(cause, left, sizes) or _is_chance(cause, left, results)
    ]
    for cause in doubtful:
        causes.remove(cause)
        left = left + cause.failures
    left = _join_huge_texts(_join_stretches(left, causes, suite), causes)
    mistakes, left = find_adapter_mistakes(left, results, suite)
    causes += mistakes
    causes += group_errors([failure for failure in left if failure.error], results, sizes, suite)
    causes += group_unknown([failure for failure in left if not failure.error], sizes, suite)
    return sorted(causes, key=lambda cause: _rank(cause, suite))


def _is_part_of_a_wider_bug(
    cause: Cause[Difference], left: list[Difference], sizes: CaseSizes
) -> bool:
    """A port that lowercases nothing also repeats the fault that lowercases only ASCII."""

    def under_its_rule(failures: list[Difference]) -> int:
        return sum(not f.is_swept and sizes.rule_of(f) == cause.rule for f in failures)

    return 4 * under_its_rule(left) > under_its_rule(cause.failures)


def _is_chance(cause: Cause[Difference], left: list[Difference], results: Results) -> bool:
    """A port that says [UNK] to most words also repeats every fault whose sign is an [UNK]."""
    models = {failure.batch.slot.model for failure in cause.failures}
    others = [f for f in left if f.actual and f.batch.slot.model in models]
    tallies = (counts for slot, counts in results.counts.items() if slot.model in models)
    if len(others) < _WIDESPREAD * sum(counts["passed"] + counts["failed"] for counts in tallies):
        return False
    common = {(failure.batch.slot.model, failure.fingerprint) for failure in others}
    shared = sum((f.batch.slot.model, f.fingerprint) in common for f in cause.failures)
    return 2 * shared > len(cause.failures)


def _join_stretches(
    left: list[Difference], causes: list[Cause[Difference]], suite: Suite
) -> list[Difference]:
    """Faults are recorded at a sweep's edges, so the rest follows the edges of its category."""
    owners = {
        (failure.series, suite.characters[failure.index].category): cause
        for cause in reversed(causes if left else [])
        for failure in cause.failures
        if failure.is_swept
    }
    still_left: list[Difference] = []
    for failure in left:
        is_stretch = failure.stretch_fingerprint is not None
        key = (failure.series, suite.characters[failure.index].category)
        (owners[key].failures if is_stretch and key in owners else still_left).append(failure)
    return still_left


def _join_huge_texts(left: list[Difference], causes: list[Cause[Difference]]) -> list[Difference]:
    """Few faults are recorded on huge texts, so a wrong answer follows its model's main fault."""
    still_left: list[Difference] = []
    for failure in left:
        model = failure.batch.slot.model
        suspects = causes if failure.batch.is_huge and not failure.error else ()
        owners = (c for c in suspects if any(f.batch.slot.model == model for f in c.failures))
        owner = next(owners, None)
        (owner.failures if owner else still_left).append(failure)
    return still_left


def severity(failure: Difference, suite: Suite) -> int:
    if failure.is_swept:
        return suite.characters[failure.index].severity
    return suite.characters.severity(failure.text + (failure.record.pair or ""))


def _rank(cause: Cause[Difference], suite: Suite) -> tuple[bool, int, int]:
    """What costs a stock model its certificate comes before options and features."""
    slots = {failure.batch.slot for failure in cause.failures}
    stock = {slot for slot in slots if is_stock_profile(slot.profile) and not slot.feature}
    counted = (f for f in cause.failures if not stock or f.batch.slot in stock)
    worst = min(severity(failure, suite) for failure in counted)
    return not stock, worst, -sum(failure.count for failure in cause.failures)

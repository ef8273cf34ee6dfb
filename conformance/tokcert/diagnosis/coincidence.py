"""Telling a catalogued fault from another bug that happens to give its answers.

Each check takes the cause that the fault would be, and the failures that no fault explains.
"""

from collections.abc import Sequence

from tokcert.diagnosis.catalogue import KnownFault
from tokcert.diagnosis.cause import Cause
from tokcert.judging.plan import Slot
from tokcert.judging.results import Difference, Results
from tokcert.protocol.operations import DECODE, STREAM
from tokcert.suite.model import family_of
from tokcert.suite.suite import Suite

_CHECKS_BEYOND_CHANCE = 6
_WIDE = 50
_WIDESPREAD = 1 / 3
_MUCH_ELSE = 0.3


def is_in_passing(cause: Cause, left: list[Difference], suite: Suite) -> bool:
    """A wide bug that is not in the catalogue often gives a narrow fault's answers too."""
    own, others = _plain_slots(cause.failures), _plain_slots(left)
    if len(cause.failures) < _CHECKS_BEYOND_CHANCE:
        # A few answers can be repeated by chance, if much else is wrong with their models.
        models = {slot.model for slot in own}
        formats = {suite.models[key].format for key in models}
        alike = [slot for slot in others if suite.models[slot.model].format in formats]
        return sum(slot.model in models for slot in alike) > 0 or len(alike) > _WIDE * len(own)
    if not cause.matches_in_part:
        return False
    places = {(slot.case, slot.model) for slot in own}
    return 4 * sum((slot.case, slot.model) in places for slot in others) >= max(1, len(own))


def is_coincidence(
    cause: Cause,
    left: list[Difference],
    results: Results,
    suite: Suite,
    faults: Sequence[KnownFault],
) -> bool:
    return (
        _is_part_of_a_wider_bug(cause, left, suite)
        or _is_chance(cause, left, results)
        or _follows_from_decoding(cause, left)
        or _passes_its_own_cases(cause, results, suite, faults)
    )


def with_due_doubt(cause: Cause, left: list[Difference]) -> Cause:
    """A match in part, on models where much else is wrong, only makes its rule a suspect."""
    places = {(one.batch.slot.model, one.aspect) for one in cause.failures}
    others = [one for one in left if (one.batch.slot.model, one.aspect) in places]
    is_much_else = len(_plain_slots(others)) > _MUCH_ELSE * len(_plain_slots(cause.failures))
    if not (cause.rule and cause.matches_in_part and is_much_else):
        return cause
    explanation = f"Most of these answers are those of the fault {cause.fault}. {cause.explanation}"
    return Cause(None, explanation, cause.failures, suspects=[cause.rule])


def _is_part_of_a_wider_bug(cause: Cause, left: list[Difference], suite: Suite) -> bool:
    """A port that lowercases nothing also repeats the fault that lowercases only ASCII."""
    # A port may have other code for each family of models.
    families = {family_of(failure.batch.slot.profile) for failure in cause.failures}

    def under_its_rule(failures: list[Difference]) -> int:
        slots = (failure.batch.slot for failure in failures if not failure.is_swept)
        alike = (slot for slot in slots if family_of(slot.profile) in families)
        return sum(suite.main_rule(slot.case) == cause.rule for slot in alike)

    # One stray check does not make a wider bug.
    strays = under_its_rule(left)
    return strays > 1 and 4 * strays > under_its_rule(cause.failures)


def _is_chance(cause: Cause, left: list[Difference], results: Results) -> bool:
    """A port that says [UNK] to most words also repeats every fault whose sign is an [UNK]."""
    models = _models(cause.failures)
    others = [f for f in left if f.actual and f.batch.slot.model in models]
    tallies = (counts for slot, counts in results.counts.items() if slot.model in models)
    if len(others) < _WIDESPREAD * sum(counts["passed"] + counts["failed"] for counts in tallies):
        return False
    common = {(failure.batch.slot.model, failure.fingerprint) for failure in others}
    shared = sum((f.batch.slot.model, f.fingerprint) in common for f in cause.failures)
    return 2 * shared > len(cause.failures)


def _follows_from_decoding(cause: Cause, left: list[Difference]) -> bool:
    """A right stream over a wrong decoder gives what a wrong stream gives."""
    misdecoded = _models([one for one in left if one.aspect == DECODE.output.name])
    streams_only = all(one.aspect == STREAM.output.name for one in cause.failures)
    return streams_only and _models(cause.failures) <= misdecoded


def _passes_its_own_cases(
    cause: Cause, results: Results, suite: Suite, faults: Sequence[KnownFault]
) -> bool:
    """The same mistake in the code for another format or operation breaks another rule."""
    broken = {trace.series.case for one in faults if one.id == cause.fault for trace in one.traces}
    citing = broken & {case for case, entry in suite.cases.items() if cause.rule in entry["rules"]}
    if any(one.batch.slot.case in citing for one in cause.failures):
        return False
    return any(counts["passed"] for slot, counts in results.counts.items() if slot.case in citing)


def _plain_slots(failures: list[Difference]) -> list[Slot]:
    """One for each failure, without the sweeps and huge texts, which nearly any bug fails."""
    return [one.batch.slot for one in failures if not (one.is_swept or one.batch.is_huge)]


def _models(failures: list[Difference]) -> set[str]:
    return {failure.batch.slot.model for failure in failures}

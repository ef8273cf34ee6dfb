"""Causes for the failures of bulk cases, which most bugs fail in passing."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from tokcert.diagnosis.catalogue import KnownFault
from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.known_faults import match_known_faults
from tokcert.diagnosis.no_answer import EXPLANATIONS
from tokcert.judging.results import Difference, Results
from tokcert.suite.suite import Suite


def join_wider_causes(failures: list[Difference], causes: list[Cause]) -> list[Difference]:
    """A failure follows the largest cause on its model that fails in the same way, if one does.

    Returns the rest.
    """
    owners: dict[tuple[str, str], Cause] = {}
    for cause in sorted(causes, key=lambda cause: len(cause.failures)):
        owners |= {(one.batch.slot.model, _way(one)): cause for one in cause.failures}
    left: list[Difference] = []
    for failure in failures:
        owner = owners.get((failure.batch.slot.model, _way(failure)))
        (owner.failures if owner else left).append(failure)
    return left


def _way(failure: Difference) -> str:
    return failure.error.kind if failure.error else failure.aspect


def explain_bulk(
    failures: list[Difference],
    results: Results,
    suite: Suite,
    faults: Sequence[KnownFault],
    describe: Callable[[list[Difference]], str],
    *,
    may_name: bool,
) -> list[Cause]:
    """Nothing else on their models fails so, which leaves what the bulk case is about."""
    causes, left = match_known_faults(failures, results, suite, faults)
    # Faults are recorded on one model of each profile.
    by_case = {one.batch.slot.case: cause for cause in causes for one in cause.failures}
    for failure in (one for one in left if one.batch.slot.case in by_case):
        by_case[failure.batch.slot.case].failures.append(failure)
    left = join_wider_causes([one for one in left if one.batch.slot.case not in by_case], causes)
    # A lost entry also fails the long texts that use it, so the shortest input decides.
    rules: dict[tuple[str, str], str] = {}
    alike = defaultdict(list)
    for failure in sorted(left, key=lambda one: len(one.text)):
        slot, way = failure.batch.slot, _way(failure)
        alike[rules.setdefault((slot.model, way), suite.main_rule(slot.case)), way].append(failure)
    for (rule, way), members in alike.items():
        seen = f"{EXPLANATIONS[way]}." if way in EXPLANATIONS else describe(members)
        if may_name:
            explanation = f"{seen} The ordinary cases on these models do not fail so."
            causes.append(Cause(rule, explanation, members))
        else:
            causes.append(Cause(None, seen, members, suspects=[rule]))
    return causes

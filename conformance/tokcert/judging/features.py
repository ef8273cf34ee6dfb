"""Which features have faults of their own. Wrong plain ids fail their checks too, in passing."""

from collections import defaultdict

from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.protocol.operations import DECODE, STREAM
from tokcert.suite.model import family_of
from tokcert.suite.suite import Suite

_IN_ADDED_TOKENS = "added tokens"


def features_at_fault(run: Run) -> set[tuple[str, str]]:
    """`(profile, feature)`, where a check fails in a way that none with fewer features does."""
    suite = run.suite
    if not any(failure.batch.needs for failure in run.results.failures):
        return set()
    # By model, since the suite keeps one vocabulary at a time.
    failures = sorted(
        [*run.results.failures, *run.known_failures], key=lambda one: one.batch.slot.model
    )
    known = set(map(id, run.known_failures))
    # A port may have other code for each family of models.
    needs_by_way: dict[tuple[str, str], set[frozenset[str]]] = defaultdict(set)
    to_weigh = set()
    for failure in failures:
        slot, needs = failure.batch.slot, frozenset(failure.batch.needs)
        ways, family = _ways(failure, suite), family_of(slot.profile)
        for way in ways:
            needs_by_way[family, way].add(needs)
        if ways == [DECODE.output.name]:
            # No stream is right over a wrong decoder.
            needs_by_way[family, STREAM.output.name].add(needs - {DECODE.name})
        if slot.feature and id(failure) not in known:
            to_weigh.add((slot.profile, slot.feature, needs, ways[0]))
    return {
        (profile, feature)
        for profile, feature, needs, way in to_weigh
        if not any(
            feature not in other and other <= needs
            for other in needs_by_way[family_of(profile), way]
        )
    }


def _ways(failure: Difference, suite: Suite) -> list[str]:
    """How it fails, and then the other ways of failing that it would account for."""
    if failure.error:
        return [failure.error.kind]
    if failure.aspect == "ids" and not failure.is_swept:
        added = suite.vocabulary(suite.models[failure.batch.slot.model]).added_ids_but_unknown
        expected, actual = (
            [id for id in side if id in added] for side in (failure.expected, failure.actual)
        )
        if expected != actual:
            return [_IN_ADDED_TOKENS, failure.aspect]
    return [failure.aspect]

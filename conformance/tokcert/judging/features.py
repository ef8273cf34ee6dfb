"""Which features have faults of their own. Wrong plain ids fail their checks too, in passing."""

from collections import defaultdict
from typing import NamedTuple

from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.protocol.operations import DECODE, STREAM
from tokcert.suite.model import family_of
from tokcert.suite.suite import Suite

_IN_ADDED_TOKENS = "added tokens"


class _Sign(NamedTuple):
    family: str
    """A port may have other code for each family of models."""
    way: str
    is_ascii: bool
    """A bug that never shows in ASCII accounts for no failure there."""


def features_at_fault(run: Run) -> set[tuple[str, str]]:
    """`(profile, feature)`, where a check fails in a way that none with fewer features does."""
    suite = run.suite
    if not any(failure.batch.needs for failure in run.results.failures):
        return set()
    failures = [*run.results.failures, *run.known_failures]
    known = set(map(id, run.known_failures))
    needs_by_sign: dict[_Sign, set[frozenset[str]]] = defaultdict(set)
    to_weigh = set()
    for failure in (one for one in failures if one.is_sample):
        slot, needs = failure.batch.slot, frozenset(failure.batch.needs)
        ways, family = _ways(failure, suite), family_of(slot.profile)
        is_ascii = failure.aspect == "load" or failure.is_ascii
        for shows_in_ascii in {is_ascii, False}:
            for way in ways:
                needs_by_sign[_Sign(family, way, shows_in_ascii)].add(needs)
            if ways == [DECODE.output.name]:
                # No stream is right over a wrong decoder.
                sign = _Sign(family, STREAM.output.name, shows_in_ascii)
                needs_by_sign[sign].add(needs - {DECODE.name})
        if slot.feature and id(failure) not in known:
            to_weigh.add((slot.profile, slot.feature, needs, _Sign(family, ways[0], is_ascii)))
    return {
        (profile, feature)
        for profile, feature, needs, sign in to_weigh
        if not any(feature not in other and other <= needs for other in needs_by_sign[sign])
    }


def _ways(failure: Difference, suite: Suite) -> list[str]:
    """How it fails, and then the other ways of failing that it would account for."""
    if failure.error:
        step = "load" if failure.aspect == "load" else failure.batch.group.op
        return [f"{failure.error.kind} in {step}"]
    is_at_hand = failure.stored_in is None or "added_tokens" in failure.batch.needs
    if failure.aspect == "ids" and is_at_hand and not failure.is_swept:
        added = suite.added_ids(suite.models[failure.batch.slot.model])
        expected, actual = ([id for id in side if id in added] for side in failure.answers)
        if expected != actual:
            return [_IN_ADDED_TOKENS, failure.aspect]
    return [failure.aspect]

"""Whether a fault is caught well enough: at its rule's level, in every profile that it affects."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from tokcert.judging.plan import Batch, Task
from tokcert.model import family_of
from tokcert.suite import Suite
from tokcert_generator.faults.fault import Fault
from tokcert_generator.faults.trial import Outcome


@dataclass(frozen=True)
class Verdict:
    fault: Fault
    level: str
    caught_by: dict[str, list[str]]
    """By profile, the cases."""
    survives_in: list[str]


def judge_fault(fault: Fault, outcome: Outcome, suite: Suite, tasks: Iterable[Task]) -> Verdict:
    proofs = [
        batch
        for task in tasks
        for batch in task.batches
        if fault.rule in suite.cases[batch.slot.case]["rules"]
    ]
    own = [b for b in proofs if suite.cases[b.slot.case]["rules"][0] == fault.rule] or proofs
    level = min((suite.cases[batch.slot.case]["level"] for batch in own), default="core")
    allowed = _features_needed(own)
    caught_by = defaultdict(set)
    for slot, needs, failed_at in outcome.catches:
        if failed_at == level and needs <= allowed:
            caught_by[slot.profile].add(slot.case)
    affected = {batch.slot.profile for batch in own if batch.slot.model in outcome.reached}
    # Where the rule has cases on a family's stock models, a tiny model's catch is not enough.
    families = set(map(family_of, affected))
    missed = ((families & affected) - caught_by.keys()) | (families - {*map(family_of, caught_by)})
    survives_in = sorted(missed - fault.invisible_on.keys()) if caught_by else ["every profile"]
    order = suite.manifest["profiles"]
    cases = {profile: sorted(caught_by[profile]) for profile in order if profile in caught_by}
    return Verdict(fault, level, cases, survives_in)


def _features_needed(batches: list[Batch]) -> set[str]:
    """A rule needs the features that at least half of its cases use."""
    cases = {batch.slot.case for batch in batches}
    uses = {(batch.slot.case, feature) for batch in batches for feature in batch.needs}
    counts = Counter(feature for _, feature in uses)
    return {feature for feature, count in counts.items() if 2 * count >= len(cases)}

"""Whether a fault is caught well enough: at its rule's level, in every profile that it affects."""

from collections import defaultdict
from dataclasses import dataclass

from tokcert.faults.fault import Fault
from tokcert.judging.plan import Slot
from tokcert.suite.model import family_of
from tokcert.suite.suite import Suite
from tokcert_generator.faults.coverage import RuleCoverage
from tokcert_generator.faults.trial import Catches


@dataclass(frozen=True)
class Verdict:
    fault: Fault
    level: str
    caught_by: dict[str, list[str]]
    """By profile, the cases."""
    survives_in: list[str]


def judge_fault(fault: Fault, catches: Catches, suite: Suite, coverage: RuleCoverage) -> Verdict:
    caught_by = defaultdict(set)
    for slot in (slot for slots in catches.values() for slot in slots):
        caught_by[slot.profile].add(slot.case)
    reached = (slot for slot in coverage.slots if slot.model in catches)
    affected = {slot.profile for slot in reached if not _is_inherited(slot, suite)}
    # Where the rule has cases on a family's stock models, a tiny model's catch is not enough.
    families = set(map(family_of, affected))
    missed = ((families & affected) - caught_by.keys()) | (families - {*map(family_of, caught_by)})
    survives_in = sorted(missed - fault.invisible_on.keys()) if caught_by else ["every profile"]
    order = suite.manifest["profiles"]
    cases = {profile: sorted(caught_by[profile]) for profile in order if profile in caught_by}
    return Verdict(fault, coverage.level, cases, survives_in)


def _is_inherited(slot: Slot, suite: Suite) -> bool:
    """A conversion repeats its original's cases, whose rules are judged on the original."""
    model = suite.models[slot.model]
    return bool(model.converted_from) and model.original.key in suite.cases[slot.case]["models"]

"""What a rule's own cases ask of an adapter."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from tokcert.judging.plan import Batch, Slot, Task
from tokcert.suite.suite import Suite


@dataclass(frozen=True)
class RuleCoverage:
    """The checks of the cases that cite a rule first."""

    level: str = "core"
    features: frozenset[str] = frozenset()
    """Those that at least half of its cases use."""
    slots: frozenset[Slot] = frozenset()
    tried_slots: frozenset[Slot] = frozenset()
    """Those, but of a bulk case only the first model with the fewest inputs in each profile."""


def coverage_by_rule(suite: Suite, tasks: Iterable[Task]) -> defaultdict[str, RuleCoverage]:
    by_rule = defaultdict(list)
    for batch in (batch for task in tasks for batch in task.batches):
        by_rule[suite.cases[batch.slot.case]["rules"][0]].append(batch)
    coverage = {rule: _coverage(batches, suite) for rule, batches in by_rule.items()}
    return defaultdict(RuleCoverage, coverage)


def _coverage(batches: list[Batch], suite: Suite) -> RuleCoverage:
    cases = {batch.slot.case for batch in batches}
    uses = {(batch.slot.case, feature) for batch in batches for feature in batch.needs}
    counts = Counter(feature for _, feature in uses)
    smallest: dict[tuple[str, str], str] = {}
    for batch in sorted(batches, key=lambda batch: batch.group.count):
        smallest.setdefault((batch.slot.case, batch.slot.profile), batch.slot.model)
    return RuleCoverage(
        level="core" if any(suite.cases[case]["level"] == "core" for case in cases) else "exact",
        features=frozenset(name for name, count in counts.items() if 2 * count >= len(cases)),
        slots=frozenset(batch.slot for batch in batches),
        tried_slots=frozenset(
            slot
            for slot in {batch.slot for batch in batches}
            if not suite.is_bulk(slot.case) or smallest[slot.case, slot.profile] == slot.model
        ),
    )

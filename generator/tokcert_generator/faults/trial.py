"""Putting faults through the default run, one model at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path

from tokcert.judging.plan import Batch, Selection, Slot, Task, plan
from tokcert.judging.results import Difference, Results, Series
from tokcert.judging.traces import Trace
from tokcert.suite.model import Model, is_stock_profile
from tokcert.suite.suite import Suite
from tokcert_generator.faults.checker import ModelChecker, SweepKeepingSuite, failing_batches
from tokcert_generator.faults.coverage import RuleCoverage, coverage_by_rule
from tokcert_generator.faults.fault import all_faults
from tokcert_generator.workers import run_jobs

_SAMPLES = 4

Catch = tuple[Slot, frozenset[str], str]
"""Where a check failed, the features that it needed, and the lowest level at which it did."""


@dataclass
class Outcome:
    """What one fault does."""

    reached: set[str] = field(default_factory=set)
    """The models that use its step."""
    catches: set[Catch] = field(default_factory=set)
    traces: list[Trace] = field(default_factory=list)
    failures: defaultdict[str, list[Difference]] = field(default_factory=lambda: defaultdict(list))
    """By level, and only on request: they take a lot of memory."""

    def merge(self, other: "Outcome") -> None:
        self.reached |= other.reached
        self.catches |= other.catches
        self.traces += other.traces
        for level, failures in other.failures.items():
            self.failures[level] += failures


def try_faults(
    folder: Path, fault_ids: Sequence[str], *, keep_failures: bool = False
) -> dict[str, Outcome]:
    jobs = [(folder, key, fault_ids, keep_failures) for key in default_run(folder)[1]]
    outcomes = {fault_id: Outcome() for fault_id in fault_ids}
    for on_model in run_jobs("Trying faults on models", try_on_model, jobs):
        for fault_id, outcome in on_model.items():
            outcomes[fault_id].merge(outcome)
    return outcomes


@cache
def default_run(folder: Path) -> tuple[Suite, dict[str, Task], defaultdict[str, RuleCoverage]]:
    """The suite, the default run's task for each model, and what each rule's cases cover."""
    suite = SweepKeepingSuite(folder)
    tasks = plan(suite, Selection())
    return suite, {task.model.key: task for task in tasks}, coverage_by_rule(suite, tasks)


def try_on_model(job: tuple[Path, str, Sequence[str], bool]) -> dict[str, Outcome]:
    folder, key, fault_ids, keep_failures = job
    suite, tasks, coverage = default_run(folder)
    checker = ModelChecker(suite, tasks[key])
    cases = frozenset(batch.slot.case for batch in tasks[key].batches)
    outcomes = {}
    for fault in (all_faults()[fault_id] for fault_id in fault_ids):
        batches = checker.batches_that_use(fault.step_name, cases)
        if batches := worth_trying(batches, coverage[fault.rule]):
            may_show = may_show_in_slow_checks_alone(coverage[fault.rule], tasks[key].model)
            exact, core = checker.run(fault.swaps(), batches, with_slow_checks=may_show)
            traces = traces_of(exact, core, suite)
            outcomes[fault.id] = Outcome({key}, _catches(exact, core), traces)
            if keep_failures:
                outcomes[fault.id].failures |= {"exact": exact.failures, "core": core.failures}
    return outcomes


def worth_trying(batches: Sequence[Batch], coverage: RuleCoverage) -> list[Batch]:
    """Huge texts and bulk cases are tried only for their own rule's faults, and the latter on one
    model of each profile. Diagnosis allows for that."""
    return [
        batch
        for batch in batches
        if not (batch.is_huge or batch.group.is_bulk) or batch.slot in coverage.tried_slots
    ]


def may_show_in_slow_checks_alone(coverage: RuleCoverage, model: Model) -> bool:
    """A wrong guess here loses some recorded answers. It cannot make a fault count as caught."""
    if not model.is_stock and any(slot.model == model.key for slot in coverage.slots):
        return True
    if coverage.features:
        return False
    return not model.is_stock or any(is_stock_profile(slot.profile) for slot in coverage.slots)


def _catches(exact: Results, core: Results) -> set[Catch]:
    return {
        (batch.slot, frozenset(batch.needs), level)
        for level, results in (("exact", exact), ("core", core))
        for batch in failing_batches(results)
    }


def traces_of(exact: Results, core: Results, suite: Suite) -> list[Trace]:
    by_series: dict[Series, dict[int, Difference]] = defaultdict(dict)
    for failure in exact.failures:
        by_series[failure.series][failure.index] = failure
    at_core = {(failure.series, failure.index) for failure in core.failures}
    traces = []
    for series, failures in by_series.items():
        indexes = sorted(failures)
        # Samples that `core` would accept are of no use to a run at `core`.
        usable = [index for index in indexes if (series, index) in at_core] or indexes
        sampled = usable[:: -(-len(usable) // _SAMPLES)]
        tested = suite.characters.edges if series.context else range(indexes[-1] + 1)
        samples = [[index, failures[index].fingerprint] for index in sampled]
        traces.append(Trace(series, list(_spans(tested, failures)), samples))
    return traces


def _spans(tested: Sequence[int], failures: dict[int, Difference]) -> Iterator[list[int]]:
    for has_failed, indexes in groupby(tested, key=failures.__contains__):
        if has_failed:
            run = list(indexes)
            yield [run[0], run[-1]]

"""Putting faults through the default run, one model at a time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from tokcert.faults.fault import all_faults
from tokcert.judging.plan import Batch, Selection, Slot, Task, plan
from tokcert.judging.results import Results
from tokcert.suite.model import Model, is_stock_profile
from tokcert.suite.suite import Suite
from tokcert_generator.faults.checker import ModelChecker, SweepKeepingSuite, failing_batches
from tokcert_generator.faults.coverage import RuleCoverage, coverage_by_rule
from tokcert_generator.workers import run_jobs

Catch = tuple[Slot, frozenset[str], str]
"""Where a check failed, the features that it needed, and the lowest level at which it did."""


@dataclass
class Outcome:
    """What one fault does."""

    reached: set[str] = field(default_factory=set)
    """The models that use its step."""
    catches: set[Catch] = field(default_factory=set)

    def merge(self, other: "Outcome") -> None:
        self.reached |= other.reached
        self.catches |= other.catches


def try_faults(folder: Path, fault_ids: Sequence[str]) -> dict[str, Outcome]:
    jobs = [(folder, key, fault_ids) for key in default_run(folder)[1]]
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


def try_on_model(job: tuple[Path, str, Sequence[str]]) -> dict[str, Outcome]:
    folder, key, fault_ids = job
    suite, tasks, coverage = default_run(folder)
    checker = ModelChecker(suite, tasks[key])
    outcomes = {}
    for fault in (all_faults()[fault_id] for fault_id in fault_ids):
        batches = checker.batches_that_use(fault.step_name)
        if batches := worth_trying(batches, coverage[fault.rule]):
            may_show = may_show_in_slow_checks_alone(coverage[fault.rule], tasks[key].model)
            exact, core = checker.run(fault.swaps(), batches, with_slow_checks=may_show)
            outcomes[fault.id] = Outcome({key}, _catches(exact, core))
    return outcomes


def worth_trying(batches: Sequence[Batch], coverage: RuleCoverage) -> list[Batch]:
    """Huge texts and bulk cases are tried only for their own rule's faults, and the latter on one
    model of each profile."""
    return [
        batch
        for batch in batches
        if not (batch.is_huge or batch.group.is_bulk) or batch.slot in coverage.tried_slots
    ]


def may_show_in_slow_checks_alone(coverage: RuleCoverage, model: Model) -> bool:
    """A wrong guess here loses some catches. It cannot make a fault count as caught."""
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

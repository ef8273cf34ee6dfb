"""Putting faults through the default run, one model at a time."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tokcert.faults.fault import Fault, all_faults
from tokcert.judging.plan import Batch, Selection, Slot, Task, plan
from tokcert.suite.model import Model, is_stock_profile
from tokcert.suite.suite import Suite
from tokcert_generator.faults.checker import ModelChecker, SweepKeepingSuite
from tokcert_generator.faults.coverage import RuleCoverage, coverage_by_rule
from tokcert_generator.workers import run_jobs

Catches = dict[str, set[Slot]]
"""For each model that uses a fault's step, what fails at its rule's level and with its features."""


class Trial(NamedTuple):
    folder: Path
    model: str
    fault_ids: Sequence[str]
    is_thorough: bool = False
    """No slow or bulk case is left out."""


def try_faults(folder: Path, faults: Sequence[Fault], *, where_exempt: bool) -> dict[str, Catches]:
    """`where_exempt` tries each, thoroughly, on the profiles in which no input should show it."""
    trials = []
    for key, task in default_run(folder)[1].items():
        exempt = (fault for fault in faults if task.model.profile in fault.invisible_on)
        if fault_ids := [fault.id for fault in (exempt if where_exempt else faults)]:
            trials.append(Trial(folder, key, fault_ids, where_exempt))
    catches = {fault.id: Catches() for fault in faults}
    for trial, found in zip(trials, run_jobs("Trying faults", try_on_model, trials), strict=True):
        for fault_id, slots in found.items():
            catches[fault_id][trial.model] = slots
    return catches


@cache
def default_run(folder: Path) -> tuple[Suite, dict[str, Task], defaultdict[str, RuleCoverage]]:
    """The suite, the default run's task for each model, and what each rule's cases cover."""
    suite = SweepKeepingSuite(folder)
    tasks = plan(suite, Selection())
    return suite, {task.model.key: task for task in tasks}, coverage_by_rule(suite, tasks)


def try_on_model(trial: Trial) -> dict[str, set[Slot]]:
    """By fault, for those whose step the model uses."""
    suite, tasks, coverage = default_run(trial.folder)
    task = tasks[trial.model]
    checker, found = ModelChecker(suite, task), {}
    for fault in (all_faults()[fault_id] for fault_id in trial.fault_ids):
        rule, using = coverage[fault.rule], checker.batches_that_use(fault.step_name)
        if trial.is_thorough:
            batches = [batch for batch in using if not batch.is_huge]
        else:
            batches = worth_trying(using, rule)
        if not batches:
            continue
        if not (trial.is_thorough or _may_show_in_slow_checks_alone(rule, task.model)):
            batches = [batch for batch in batches if id(batch) not in checker.slow_batches]
        counting = [batch for batch in batches if rule.features.issuperset(batch.needs)]
        found[fault.id] = checker.failing_slots(fault.swaps(), counting, rule.level)
    return found


def worth_trying(batches: Sequence[Batch], coverage: RuleCoverage) -> list[Batch]:
    """Huge texts and bulk cases are tried only for their own rule's faults, and the latter on one
    model of each profile."""
    return [
        batch
        for batch in batches
        if not (batch.is_huge or batch.group.is_bulk) or batch.slot in coverage.tried_slots
    ]


def _may_show_in_slow_checks_alone(coverage: RuleCoverage, model: Model) -> bool:
    """A wrong guess here loses some catches. It cannot make a fault count as caught."""
    if not model.is_stock and any(slot.model == model.key for slot in coverage.slots):
        return True
    if coverage.features:
        return False
    return not model.is_stock or any(is_stock_profile(slot.profile) for slot in coverage.slots)

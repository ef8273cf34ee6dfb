"""Trying a fault's claim that no input can show it in some profile."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from tokcert.faults.fault import Fault, all_faults
from tokcert_generator.faults.checker import ModelChecker
from tokcert_generator.faults.trial import default_run
from tokcert_generator.workers import run_jobs


def refuted_exemptions(folder: Path, faults: Iterable[Fault]) -> dict[tuple[str, str], list[str]]:
    """By fault and exempt profile, the cases that show it all the same, bulk ones included."""
    claims = defaultdict(list)
    for fault in faults:
        for profile in fault.invisible_on:
            claims[profile].append(fault.id)
    tasks = default_run(folder)[1]
    jobs = [(folder, key, claims[task.model.profile]) for key, task in tasks.items()]
    refuted = defaultdict(list)
    for found in run_jobs("Trying exemptions", _try, [job for job in jobs if job[2]]):
        for fault_id, profile, case in found:
            refuted[fault_id, profile].append(case)
    return refuted


def _try(job: tuple[Path, str, list[str]]) -> list[tuple[str, str, str]]:
    folder, key, fault_ids = job
    suite, tasks, coverage = default_run(folder)
    task = tasks[key]
    checker = ModelChecker(suite, task)
    found = set()
    for fault in (all_faults()[fault_id] for fault_id in fault_ids):
        rule = coverage[fault.rule]
        batches = [
            batch
            for batch in checker.batches_that_use(fault.step_name)
            if set(batch.needs) <= rule.features and not batch.is_huge
        ]
        exact, core = checker.run(fault.swaps(), batches)
        failures = (core if rule.level == "core" else exact).failures
        found |= {(fault.id, task.model.profile, one.batch.slot.case) for one in failures}
    return sorted(found)

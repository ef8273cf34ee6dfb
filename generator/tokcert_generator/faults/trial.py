"""Putting faults through the default run, one model at a time."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path

from tokcert.diagnosis.known_faults import Trace
from tokcert.judging.plan import Batch, Selection, Slot, Task, plan
from tokcert.judging.results import Difference, Results, Series
from tokcert.judging.runner import Runner
from tokcert.suite import Suite
from tokcert.wire.replies import Message
from tokcert.wire.session import Limits, Session
from tokcert_generator.faults.fault import all_faults
from tokcert_generator.faults.in_process import InProcess
from tokcert_generator.footprint import Footprint
from tokcert_generator.reloading import Reloader
from tokcert_generator.steps import Swaps, swapped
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
    jobs = [(folder, key, fault_ids, keep_failures) for key in default_tasks(folder)[1]]
    outcomes = {fault_id: Outcome() for fault_id in fault_ids}
    for on_model in run_jobs("Trying faults on models", _try_on_model, jobs):
        for fault_id, outcome in on_model.items():
            outcomes[fault_id].merge(outcome)
    return outcomes


@cache
def default_tasks(folder: Path) -> tuple[Suite, dict[str, Task]]:
    suite = Suite(folder)
    return suite, {task.model.key: task for task in plan(suite, Selection())}


def _try_on_model(job: tuple[Path, str, Sequence[str], bool]) -> dict[str, Outcome]:
    folder, key, fault_ids, keep_failures = job
    suite, tasks = default_tasks(folder)
    bench = Bench(suite, tasks[key])
    faults = [all_faults()[fault_id] for fault_id in fault_ids]
    outcomes = {}
    for fault in faults:
        if batches := bench.batches_that_use(fault.step_name):
            exact, core = bench.run(fault.swaps(), batches)
            outcomes[fault.id] = Outcome({key}, _catches(exact, core), _traces(exact, core, suite))
            if keep_failures:
                outcomes[fault.id].failures |= {"exact": exact.failures, "core": core.failures}
    return outcomes


class Bench:
    """One model's checks, which can be run under any swap."""

    def __init__(self, suite: Suite, task: Task) -> None:
        self._suite, self._task = suite, task
        self._reloader = Reloader(task.model, suite.folder)
        # The vocabulary just read stays, and the collector need not walk it again.
        gc.collect()
        gc.set_threshold(200_000)
        self._footprints: dict[tuple[str, ...], Footprint] = defaultdict(Footprint)
        for kind, batches in groupby(sorted(task.batches, key=_kind), key=_kind):
            with self._footprints[kind].recording():
                self._check({}, list(batches), ["exact"])

    def batches_that_use(self, step_name: str) -> list[Batch]:
        if self._reloader.footprint.uses(step_name):
            return self._task.batches
        using = {kind for kind, footprint in self._footprints.items() if footprint.uses(step_name)}
        return [batch for batch in self._task.batches if using and _kind(batch) in using]

    def run(self, swaps: Swaps, batches: list[Batch]) -> list[Results]:
        """The results at `exact`, and at `core` those of the batches that failed."""
        with swapped(swaps):
            return self._check(swaps, batches, ["exact", "core"])

    def _check(self, swaps: Swaps, batches: list[Batch], levels: list[str]) -> list[Results]:
        def while_loading(request: Message) -> AbstractContextManager[None]:
            is_own = request["model"] == self._task.model.name
            return self._reloader.shortcuts(swaps) if is_own else nullcontext()

        limits = Limits()
        session = Session(lambda: InProcess(while_loading), limits)
        implementation = session.start()
        passes = [Results() for _ in levels]
        for level, results in zip(levels, passes, strict=True):
            runner = Runner(self._suite, implementation, Selection(level), limits)
            runner.run_task(Task(self._task.model, batches), session, results)
            batches = list({id(f.batch): f.batch for f in results.failures}.values())
        return passes


def _kind(batch: Batch) -> tuple[str, ...]:
    return batch.aspect, *batch.needs


def _catches(exact: Results, core: Results) -> set[Catch]:
    return {
        (batch.slot, frozenset(batch.needs), level)
        for level, results in (("exact", exact), ("core", core))
        for batch in {id(failure.batch): failure.batch for failure in results.failures}.values()
    }


def _traces(exact: Results, core: Results, suite: Suite) -> list[Trace]:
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

"""Running one model's checks on the reference, with any of its steps swapped."""

import gc
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

from tokcert.judging.plan import Batch, Selection, Task
from tokcert.judging.results import Results
from tokcert.judging.runner import Runner
from tokcert.protocol.operations import Message
from tokcert.protocol.session import Limits, Session
from tokcert.suite.groups import Group
from tokcert.suite.suite import Suite, SweepAnswers
from tokcert.swapping.footprint import Footprint
from tokcert.swapping.reloading import Reloader
from tokcert.swapping.steps import Swaps, swapped
from tokcert_generator.faults.in_process import InProcess

_LONG_TEXT = 3000

_Kind = tuple[str, ...]
"""What a batch compares, and the features that it needs. A kind runs much the same steps."""


class SweepKeepingSuite(Suite):
    """Keeps one model's sweeps, which every fault needs again."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._sweeps: dict[tuple[str, str], SweepAnswers] = {}

    def sweep_answers(self, group: Group) -> SweepAnswers:
        if (key := (group.model, group.answers)) not in self._sweeps:
            kept = {old: one for old, one in self._sweeps.items() if old[0] == group.model}
            self._sweeps = kept | {key: super().sweep_answers(group)}
        return self._sweeps[key]


class ModelChecker:
    def __init__(self, suite: Suite, task: Task) -> None:
        # Each load makes many objects and few cycles, so frequent collections are wasted.
        gc.set_threshold(200_000)
        self._suite, self._task = suite, task
        self._reloader = Reloader(task.model, suite.folder)
        self.slow_batches = {id(batch) for batch in task.batches if is_slow(batch)}

    def batches_that_use(self, step_name: str) -> list[Batch]:
        """Those whose answers may change if the step is swapped."""
        if self._reloader.footprint.uses(step_name):
            return self._task.batches
        using = {kind for kind, steps in self._footprints.items() if steps.uses(step_name)}
        return [batch for batch in self._task.batches if using and _kind(batch) in using]

    @cached_property
    def _footprints(self) -> dict[_Kind, Footprint]:
        footprints: dict[_Kind, Footprint] = defaultdict(Footprint)
        for kind, alike in groupby(sorted(self._task.batches, key=_kind), key=_kind):
            with footprints[kind].recording():
                self.run({}, list(_samples(alike)))
        return footprints

    def run(
        self, swaps: Swaps, batches: list[Batch], *, with_slow_checks: bool = True
    ) -> tuple[Results, Results]:
        """The results at `exact`, and at `core` those of the batches that failed.

        Without `with_slow_checks`, sweeps and long texts are tried only if other plain ids fail.
        """

        def while_loading(request: Message) -> AbstractContextManager[None]:
            is_own = request["model"] == self._task.model.name
            return self._reloader.shortcuts(swaps) if is_own else nullcontext()

        def check(level: str, chosen: list[Batch], results: Results) -> None:
            runner = Runner(self._suite, implementation, Selection(level))
            runner.run_task(Task(self._task.model, chosen), session, results)

        exact, core = Results(), Results()
        session = Session(lambda: InProcess(while_loading), Limits())
        implementation = session.start()
        with swapped(swaps):
            quick = [one for one in batches if id(one) not in self.slow_batches]
            check("exact", [one for one in quick if not one.group.is_bulk], exact)
            if with_slow_checks or any(not failure.batch.needs for failure in exact.failures):
                check("exact", [one for one in batches if id(one) in self.slow_batches], exact)
            # Last, since they fill any cache that a fault keeps.
            check("exact", [one for one in quick if one.group.is_bulk], exact)
            check("core", failing_batches(exact), core)
        session.close()
        # A tokenizer and its caches form a cycle.
        gc.collect(0)
        return exact, core


def _samples(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Tracing is slow, and a bulk case runs no step that the others of its kind do not."""
    every = list(batches)
    yield from [batch for batch in every if not batch.group.is_bulk] or [
        replace(every[0], indexes=every[0].indexes[:1])
    ]


def failing_batches(results: Results) -> list[Batch]:
    return list({id(failure.batch): failure.batch for failure in results.failures}.values())


def is_slow(batch: Batch) -> bool:
    """True of the plain ids of a sweep, or of a case with a long text."""
    if batch.needs or batch.aspect != "ids":
        return False
    texts = (record.text for record in batch.group.inputs)
    return batch.group.is_sweep or any(len(text) > _LONG_TEXT for text in texts)


def _kind(batch: Batch) -> _Kind:
    return batch.aspect, *batch.needs

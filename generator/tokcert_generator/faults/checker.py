"""Running one model's checks on the reference, with any of its steps swapped."""

import gc
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

from tokcert.judging.plan import Batch, Selection, Slot, Task
from tokcert.judging.results import Results
from tokcert.judging.runner import Runner
from tokcert.protocol.operations import Message
from tokcert.protocol.session import Limits, Session
from tokcert.suite.groups import Group
from tokcert.suite.suite import Suite, SweepAnswers
from tokcert.swapping.footprint import Footprint
from tokcert.swapping.reloading import Reloader
from tokcert.swapping.steps import Swaps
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
                self.failing_slots({}, list(_samples(alike)), "exact")
        return footprints

    def failing_slots(self, swaps: Swaps, batches: list[Batch], level: str) -> set[Slot]:
        def shortcuts(request: Message) -> AbstractContextManager[None]:
            is_own_load = request.get("model") == self._task.model.name
            return self._reloader.shortcuts(swaps) if is_own_load else nullcontext()

        session, results = Session(lambda: InProcess(swaps, shortcuts), Limits()), Results()
        runner = Runner(self._suite, session.start(), Selection(level))
        # Bulk cases come last, since they fill any cache that a fault keeps.
        in_order = sorted(batches, key=lambda batch: batch.group.is_bulk)
        runner.run_task(Task(self._task.model, in_order), session, results)
        session.close()
        gc.collect(0)  # A tokenizer and its caches form a cycle.
        return {failure.batch.slot for failure in results.failures}


def _samples(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Tracing is slow, and a bulk case runs no step that the others of its kind do not."""
    every = list(batches)
    yield from [batch for batch in every if not batch.group.is_bulk] or [
        replace(every[0], indexes=every[0].indexes[:1])
    ]


def is_slow(batch: Batch) -> bool:
    """True of the plain ids of a sweep, or of a case with a long text."""
    if batch.needs or batch.aspect != "ids":
        return False
    texts = (record.text for record in batch.group.inputs)
    return batch.group.is_sweep or any(len(text) > _LONG_TEXT for text in texts)


def _kind(batch: Batch) -> _Kind:
    return batch.aspect, *batch.needs

"""One model's checks, run on the reference under any swap."""

import gc
from collections import defaultdict
from contextlib import AbstractContextManager, nullcontext
from itertools import groupby
from pathlib import Path

from tokcert.judging.plan import Batch, Selection, Task
from tokcert.judging.results import Results
from tokcert.judging.runner import Runner
from tokcert.protocol.operations import Message
from tokcert.protocol.session import Limits, Session
from tokcert.suite.groups import Group
from tokcert.suite.suite import Suite, SweepAnswers
from tokcert_generator.swapping.footprint import Footprint
from tokcert_generator.swapping.in_process import InProcess
from tokcert_generator.swapping.reloading import Reloader
from tokcert_generator.swapping.steps import Swaps, swapped

_LONG_TEXT = 3000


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


class Bench:
    def __init__(self, suite: Suite, task: Task) -> None:
        self._suite, self._task = suite, task
        self._reloader = Reloader(task.model, suite.folder)
        self._slow = {id(batch) for batch in task.batches if _is_slow(batch)}
        # Each load makes many objects and few cycles, so frequent collections are wasted.
        gc.set_threshold(200_000)
        self._footprints: dict[tuple[str, ...], Footprint] = defaultdict(Footprint)
        for kind, batches in groupby(sorted(task.batches, key=_kind), key=_kind):
            with self._footprints[kind].recording():
                self.run({}, list(batches))

    def batches_that_use(self, step_name: str) -> list[Batch]:
        if self._reloader.footprint.uses(step_name):
            return self._task.batches
        using = {kind for kind, footprint in self._footprints.items() if footprint.uses(step_name)}
        return [batch for batch in self._task.batches if using and _kind(batch) in using]

    def run(
        self, swaps: Swaps, batches: list[Batch], *, is_thorough: bool = True
    ) -> tuple[Results, Results]:
        """The results at `exact`, and at `core` those of the batches that failed.

        Unless thorough, sweeps and long texts are tried only if other plain ids went wrong.
        """

        def while_loading(request: Message) -> AbstractContextManager[None]:
            is_own = request["model"] == self._task.model.name
            return self._reloader.shortcuts(swaps) if is_own else nullcontext()

        def check(level: str, chosen: list[Batch], results: Results) -> None:
            runner = Runner(self._suite, implementation, Selection(level), limits)
            runner.run_task(Task(self._task.model, chosen), session, results)

        limits, exact, core = Limits(), Results(), Results()
        session = Session(lambda: InProcess(while_loading), limits)
        implementation = session.start()
        with swapped(swaps):
            check("exact", [batch for batch in batches if id(batch) not in self._slow], exact)
            if is_thorough or any(not failure.batch.needs for failure in exact.failures):
                check("exact", [batch for batch in batches if id(batch) in self._slow], exact)
            check("core", failing_batches(exact), core)
        session.close()
        # A tokenizer and its caches form a cycle.
        gc.collect(0)
        return exact, core


def failing_batches(results: Results) -> list[Batch]:
    return list({id(failure.batch): failure.batch for failure in results.failures}.values())


def _kind(batch: Batch) -> tuple[str, ...]:
    return batch.aspect, *batch.needs


def _is_slow(batch: Batch) -> bool:
    if batch.needs or batch.aspect != "ids":
        return False
    texts = (record.text for record in batch.group.inputs)
    return batch.group.is_sweep or any(len(text) > _LONG_TEXT for text in texts)

"""Running planned tasks against an adapter, in one or more processes."""

import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby

from tokcert.console.waiting import STEP_SECONDS
from tokcert.judging.judge import Judge
from tokcert.judging.plan import Batch, Selection, Task
from tokcert.judging.results import Difference, Results
from tokcert.protocol.operations import ENCODE, Message
from tokcert.protocol.replies import AdapterError, Implementation
from tokcert.protocol.session import Answers, Limits, RunStopped, Session
from tokcert.suite.groups import Group
from tokcert.suite.model import Model
from tokcert.suite.recipes import Recipe
from tokcert.suite.records import Record
from tokcert.suite.suite import Suite, SweepAnswers
from tokcert.suite.sweeps import fill

_REFUSALS = ("error", "unsupported")


@dataclass
class Runner:
    suite: Suite
    implementation: Implementation
    selection: Selection
    limits: Limits
    advance: Callable[[int], None] = lambda checks: None
    stops_at: Callable[[Difference], bool] = lambda failure: False
    was_interrupted: bool = False
    stopped_because: str | None = None
    _sweep: tuple[str, SweepAnswers] | None = field(default=None, init=False)
    _sweep_lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    def run(self, tasks: list[Task], sessions: list[Session]) -> Results:
        """The results do not depend on how many sessions share the work."""
        parts = [Results() for _ in tasks]
        todo = iter(list(zip(tasks, parts, strict=True)))
        endings: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()
        workers = [
            threading.Thread(target=self._work, args=[session, todo, endings], daemon=True)
            for session in sessions
        ]
        try:
            for worker in workers:
                worker.start()
            for _ in workers:
                if error := _next_ending(endings):
                    self._halt(sessions)
                    raise error
        except KeyboardInterrupt:
            self.was_interrupted = True
            self._halt(sessions)
        for worker in filter(threading.Thread.is_alive, workers):
            worker.join()
        results = Results()
        for part in parts:
            results.merge(part)
        return results

    def load_request(self, model: Model) -> Message:
        return self.suite.load_request(model, self.implementation.features)

    def _halt(self, sessions: list[Session]) -> None:
        self.limits.halt.set()
        for session in sessions:
            session.close()

    def _work(
        self,
        session: Session,
        todo: Iterator[tuple[Task, Results]],
        endings: queue.SimpleQueue[Exception | None],
    ) -> None:
        try:
            for task, results in todo:
                self.run_task(task, session, results)
        except RunStopped as stopped:
            self.stopped_because = self.stopped_because or str(stopped) or None
            self.limits.halt.set()
        except Exception as error:
            endings.put(error)
        endings.put(None)

    def run_task(self, task: Task, session: Session, results: Results) -> None:
        declared = self.implementation
        batches = []
        for batch in task.batches:
            if set(batch.needs) <= set(declared.features):
                batches.append(batch)
            else:
                results.counts[batch.slot]["undeclared"] += len(batch)
                self.advance(len(batch))
        if not batches:
            return
        judge = Judge(self.suite, task.model, self.selection.level, declared.offset_unit, results)
        if self._load(task.model, batches, session, judge):
            for _, alike in groupby(batches, key=lambda batch: id(batch.group)):
                self._run_group(list(alike), session, judge)
        else:
            self.advance(sum(map(len, batches)))
            self._stop_if_due(results.failures)

    def _load(self, model: Model, batches: list[Batch], session: Session, judge: Judge) -> bool:
        """Loads the model. If it is refused, that decides its checks, and this is false."""
        is_refusable = bool(model.defect_of or model.may_refuse)
        first = batches[0]
        if (format_name := self.suite.format_sent(model)) not in self.implementation.formats:
            self._decline(batches, f"the adapter does not declare {format_name}", judge)
            return False
        try:
            if model.defect_of:
                self._probe(self.suite.models[model.defect_of], first, session)
        except AdapterError as error:
            # A refusal means nothing from an adapter that refuses the file without the defect too.
            self._decline(
                batches, f"the same file without the defect does not load either ({error})", judge
            )
            return False
        try:
            if is_refusable:
                self._probe(model, first, session)
            else:
                session.load(self.load_request(model))
            return True
        except AdapterError as error:
            self.limits.hangs += error.kind == "timeout"
            if error.kind == "unsupported" and not model.defect_of:
                self._decline(batches, error.message, judge)
                return False
            for batch in batches:
                if is_refusable and error.kind in _REFUSALS:
                    judge.judge_refusal(batch, None if model.defect_of else model.may_refuse)
                else:
                    judge.fail_to_load(batch, error)
            return False

    def _probe(self, model: Model, batch: Batch, session: Session) -> None:
        """A lazy loader may refuse a file at the first `encode`."""
        session.load(self.load_request(model))
        is_refusal = batch.aspect == "refusal"
        texts = [record.text for record in batch.group.inputs] if is_refusal else ["a"]
        session.ask(ENCODE.request(texts))

    def _decline(self, batches: list[Batch], why: str, judge: Judge) -> None:
        if self.suite.format_sent(judge.model) in self.implementation.formats:
            judge.results.declined[judge.model.key] = why
        for batch in batches:
            if self.selection.profiles:
                # The user asked for this very profile.
                judge.fail_to_load(batch, AdapterError("unsupported", why))
            else:
                judge.results.counts[batch.slot]["declined"] += len(batch)

    def _run_group(self, batches: list[Batch], session: Session, judge: Judge) -> None:
        """While the adapter answers one batch, the last is judged and the next is prepared."""
        session.begin_case()
        seen = len(judge.results.failures)
        group = batches[0].group
        if group.is_sweep:
            known = self._sweep_answers(group)
            prepared = (self._prepare_sweep(batch, known, judge) for batch in batches)
        else:
            inputs = self.suite.inputs(group)
            prepared = (self._prepare(batch, inputs, judge) for batch in batches)
        following = next(prepared)
        session.submit(following[0])
        for batch in batches:
            request, judge_answers = following
            following = next(prepared, following)
            answers = session.collect(request)
            # The other huge texts of the case would only be waited for too.
            gives_up = batch.is_huge and any(e.kind == "timeout" for e in answers.errors.values())
            try:
                if batch is not batches[-1] and not gives_up:
                    session.submit(following[0])
            finally:
                judge_answers(answers)
            self.advance(len(batch))
            self._stop_if_due(judge.results.failures[seen:])
            seen = len(judge.results.failures)
            if gives_up:
                break

    def _prepare(
        self, batch: Batch, inputs: Recipe | list[Record], judge: Judge
    ) -> tuple[Message, Callable[[Answers], None]]:
        records = [inputs[index] for index in batch.indexes]
        want = [batch.aspect] if batch.aspect in batch.group.want else []
        return batch.group.request(records, want), partial(judge.judge_case, batch, records)

    def _prepare_sweep(
        self, batch: Batch, known: SweepAnswers, judge: Judge
    ) -> tuple[Message, Callable[[Answers], None]]:
        group, indexes = batch.group, batch.indexes
        expected = list(known.expected.among(indexes).values())
        judge_answers = partial(judge.judge_sweep, batch, expected=expected, known=known)
        return ENCODE.request(fill(group.context, indexes)), judge_answers

    def _sweep_answers(self, group: Group) -> SweepAnswers:
        """Only the last sweep is kept in memory."""
        with self._sweep_lock:
            if self._sweep is None or self._sweep[0] != group.answers:
                self._sweep = None
                self._sweep = group.answers, self.suite.sweep_answers(group)
            return self._sweep[1]

    def _stop_if_due(self, failures: list[Difference]) -> None:
        if self.limits.is_used_up:
            raise RunStopped("The run stopped early: the adapter crashed or hung too often.")
        if any(map(self.stops_at, failures)):
            raise RunStopped("The run stopped at the first failure, as asked.")


def _next_ending(endings: queue.SimpleQueue[Exception | None]) -> Exception | None:
    while True:
        with suppress(queue.Empty):
            return endings.get(timeout=STEP_SECONDS)

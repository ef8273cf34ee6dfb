"""Putting a planned task to an adapter."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import NamedTuple

from tokcert.judging.judge import Judge
from tokcert.judging.outcomes import Reason
from tokcert.judging.plan import Batch, Selection, Task
from tokcert.judging.results import Difference, Results
from tokcert.protocol.batches import Answers, Batches
from tokcert.protocol.operations import ENCODE, Message
from tokcert.protocol.replies import REFUSALS, AdapterError, Implementation
from tokcert.protocol.session import RunStopped, Session
from tokcert.suite.groups import Group
from tokcert.suite.model import Model
from tokcert.suite.recipes import Recipe
from tokcert.suite.records import Record
from tokcert.suite.suite import Suite, SweepAnswers
from tokcert.suite.sweeps import fill


class _Prepared(NamedTuple):
    batch: Batch
    request: Message
    judge_answers: Callable[[Answers], None]


@dataclass
class Runner:
    suite: Suite
    implementation: Implementation
    selection: Selection
    advance: Callable[[int], None] = lambda checks: None
    stops_at: Callable[[Difference], bool] = lambda failure: False
    pins_failures: bool = False
    _sweep: tuple[str, SweepAnswers] | None = field(default=None, init=False)
    _sweep_lock: threading.Lock = field(default_factory=threading.Lock, init=False)

    def load_request(self, model: Model) -> Message:
        return self.suite.load_request(model, self.implementation.features)

    def run_task(self, task: Task, session: Session, results: Results) -> None:
        declared = self.implementation
        has_format = self.suite.format_sent(task.model) in declared.formats
        batches = []
        for batch in task.batches:
            if not (has_format or self.selection.profiles):
                results.counts[batch.slot][Reason.UNDECLARED_FORMAT] += len(batch)
            elif lacking := set(batch.needs).difference(declared.features):
                results.undeclared_features |= lacking
                results.counts[batch.slot][Reason.UNDECLARED_FEATURE] += len(batch)
            else:
                batches.append(batch)
        self.advance(sum(map(len, task.batches)) - sum(map(len, batches)))
        if not batches:
            return
        judge = Judge(
            self.suite,
            task.model,
            self.selection.level,
            declared.offset_unit,
            results,
            self.pins_failures,
        )
        if self._load(task.model, batches, session, judge):
            self._ask_all(self._prepared(batches, judge), session, results)
        else:
            self.advance(sum(map(len, batches)))
            self._stop_if_due(results.failures, session)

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
            session.limits.hangs += error.kind == "timeout"
            if error.kind == "unsupported" and not model.defect_of:
                self._decline(batches, error.message, judge)
                return False
            for batch in batches:
                if is_refusable and error.kind in REFUSALS:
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
                judge.results.counts[batch.slot][Reason.DECLINED_MODEL] += len(batch)

    def _ask_all(self, prepared: Iterator[_Prepared], session: Session, results: Results) -> None:
        """The adapter has its next batches while the last is judged and oracles are read."""
        under_way: deque[_Prepared] = deque()
        queue, group, started = Batches(session), None, time.monotonic()
        try:
            while True:
                while _has_room(under_way, queue) and (following := next(prepared, None)):
                    queue.submit(following.request)
                    under_way.append(following)
                if not under_way:
                    return
                oldest = under_way.popleft()
                if oldest.batch.group is not group:
                    group = oldest.batch.group
                    # The other huge texts of the case would only be waited for too.
                    queue.begin_case(ends_at_a_hang=oldest.batch.is_huge)
                self._conclude(oldest, queue.collect(), session, results)
                results.seconds[group.case] += time.monotonic() - started
                started = time.monotonic()
        finally:
            session.withdraw()

    def _conclude(
        self, prepared: _Prepared, answers: Answers, session: Session, results: Results
    ) -> None:
        batch, counts = prepared.batch, results.counts[prepared.batch.slot]
        seen, ended_before = len(results.failures), counts.total() + len(results.too_long)
        prepared.judge_answers(answers)
        if answers.stopped:
            raise answers.stopped
        self.advance(len(batch))
        self._stop_if_due(results.failures[seen:], session)
        if left := len(batch) - (counts.total() + len(results.too_long) - ended_before):
            counts[Reason.GAVE_UP] += left

    def _prepared(self, batches: list[Batch], judge: Judge) -> Iterator[_Prepared]:
        for _, alike in groupby(batches, key=lambda batch: id(batch.group)):
            of_group = list(alike)
            group = of_group[0].group
            if group.is_sweep:
                known = self._sweep_answers(group)
                yield from (self._prepare_sweep(batch, known, judge) for batch in of_group)
                continue
            self._sweep = None if group.is_bulk else self._sweep  # Each takes tens of megabytes.
            inputs = self.suite.inputs(group)
            if isinstance(inputs, Recipe) and (count := inputs.count_unreached()):
                judge.results.unreached_entries[group.model] = count
            yield from (self._prepare(batch, inputs, judge) for batch in of_group)

    def _prepare(self, batch: Batch, inputs: Recipe | Sequence[Record], judge: Judge) -> _Prepared:
        records = [inputs[index] for index in batch.indexes]
        want = [batch.aspect] if batch.aspect in batch.group.want else []
        request = batch.group.request(records, want)
        return _Prepared(batch, request, partial(judge.judge_case, batch, records))

    def _prepare_sweep(self, batch: Batch, known: SweepAnswers, judge: Judge) -> _Prepared:
        group, indexes = batch.group, batch.indexes
        expected = known.expected.ids_of(indexes)
        judge_answers = partial(judge.judge_sweep, batch, expected=expected, known=known)
        return _Prepared(batch, ENCODE.request(fill(group.context, indexes)), judge_answers)

    def _sweep_answers(self, group: Group) -> SweepAnswers:
        """Only the last sweep is kept in memory."""
        with self._sweep_lock:
            if (kept := self._sweep) is None or kept[0] != group.answers:
                kept = self._sweep = None
                kept = self._sweep = group.answers, self.suite.sweep_answers(group)
            return kept[1]

    def _stop_if_due(self, failures: list[Difference], session: Session) -> None:
        if session.limits.is_used_up:
            raise RunStopped("The run stopped early: the adapter crashed or hung too often.")
        if any(map(self.stops_at, failures)):
            raise RunStopped("The run stopped at the first failure, as asked.")


def _has_room(under_way: deque[_Prepared], queue: Batches) -> bool:
    """The reply to a huge text takes tens of megabytes."""
    return queue.has_room and not (len(under_way) > 1 and under_way[-1].batch.is_huge)

"""Asking and judging: from an adapter and its tasks to a run in which every check has ended."""

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import TypeVar

from tokcert.console.errors import AdapterDidNotStart
from tokcert.console.progress import progress
from tokcert.judging.jobs import Jobs, TaskStream
from tokcert.judging.lengths import LengthLimit, length_limit
from tokcert.judging.outcomes import Reason, Tally, summarize
from tokcert.judging.plan import Selection, Slot, Task
from tokcert.judging.results import Difference, Results
from tokcert.judging.runner import Runner
from tokcert.protocol.replies import AdapterError, Implementation
from tokcert.protocol.session import Session, Subject
from tokcert.suite.model import Model
from tokcert.suite.suite import Suite

_LOG_LINES_SHOWN = 15

Key = TypeVar("Key")
Tasks = list[Task] | TaskStream


@dataclass(frozen=True)
class Run:
    suite: Suite
    selection: Selection
    subject: Subject
    implementation: Implementation
    results: Results
    interrupted: bool = False
    stopped_because: str | None = None
    log: list[str] = field(default_factory=list)
    length_limits: dict[str, LengthLimit] = field(default_factory=dict)
    """By model key."""
    known_failures: list[Difference] = field(default_factory=list)
    """They are not among the results' failures."""

    @property
    def was_cut_short(self) -> bool:
        return self.interrupted or self.stopped_because is not None

    def declares_format_of(self, model: Model) -> bool:
        return self.suite.format_sent(model) in self.implementation.formats

    def counts_by(self, key: Callable[[Slot], Key]) -> defaultdict[Key, Tally]:
        totals: defaultdict[Key, Tally] = defaultdict(Counter)
        for slot, counts in self.results.counts.items():
            totals[key(slot)].update(counts)
        return totals


def ask_and_judge(
    subject: Subject,
    suite: Suite,
    selection: Selection,
    tasks_for: Callable[[Implementation, Session], Tasks],
    *,
    stops_at: Callable[[Difference], bool] = lambda failure: False,
    pins_failures: bool = False,
) -> Run:
    limits = subject.new_limits()
    sessions = [Session(subject.connect, limits) for _ in range(subject.jobs)]
    with ExitStack() as stack:
        for session in sessions:
            stack.callback(session.close)
        implementation = greet(sessions[0])
        tasks = tasks_for(implementation, sessions[0])
        level = selection.level if isinstance(tasks, list) else tasks.level
        runner = Runner(suite, implementation, replace(selection, level=level), stops_at=stops_at)
        runner.pins_failures = pins_failures
        jobs = Jobs(runner, sessions)
        if isinstance(tasks, list):
            total = sum(len(batch) for task in tasks for batch in task.batches)
            runner.advance = stack.enter_context(progress("Checking", total))
            jobs.run_all(tasks)
        else:
            jobs.run_stream(tasks)
    results, length_limits = jobs.results, _settle_long_texts(jobs.results)
    for tally in results.counts.values():
        tally[Reason.STOPPED] = tally["planned"] - sum(summarize(tally).values())
    return Run(
        suite,
        selection,
        subject,
        implementation,
        results,
        jobs.was_interrupted,
        jobs.stopped_because,
        sessions[0].log,
        length_limits,
    )


def _settle_long_texts(results: Results) -> dict[str, LengthLimit]:
    by_model = defaultdict(list)
    for failure in results.too_long:
        by_model[failure.batch.slot.model].append(failure)
    limits = {}
    for model, declined in by_model.items():
        lengths = [(one.length, one.error) for one in declined if one.error]
        if limit := length_limit(results.longest_answered[model], lengths):
            limits[model] = limit
        for failure in declined:
            if limit:
                results.counts[failure.batch.slot][Reason.TOO_LONG] += failure.count
            else:
                results.count_unanswered(failure)
    return limits


def greet(session: Session) -> Implementation:
    try:
        return session.start()
    except AdapterError as error:
        session.close()
        advice = "Each reply is one line of JSON on stdout, flushed, with the request's id."
        log = [f"  | {line}" for line in session.log[-_LOG_LINES_SHOWN:]]
        lines = [f"The adapter did not answer `hello` ({error}).", *log]
        lines += [] if error.kind == "crash" else [advice]
        raise AdapterDidNotStart("\n".join(lines)) from None

"""One whole run: plan, start the adapter, check, and clean up."""

import gc
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from tokcert.console.errors import AdapterDidNotStart
from tokcert.console.progress import progress
from tokcert.judging.plan import Selection, Slot, in_running_order, plan
from tokcert.judging.results import Difference, Results
from tokcert.judging.runner import Runner
from tokcert.protocol.process import Connection
from tokcert.protocol.replies import AdapterError, Implementation
from tokcert.protocol.session import Limits, Session
from tokcert.suite.model import Model
from tokcert.suite.suite import Suite

_LOG_LINES_SHOWN = 15
_ALLOCATIONS_PER_COLLECTION = 100_000

Key = TypeVar("Key")


@dataclass
class Run:
    suite: Suite
    selection: Selection
    implementation: Implementation
    results: Results
    """With a count of `planned` checks in each slot."""
    new_session: Callable[[], Session]
    interrupted: bool = False
    stopped_because: str | None = None
    log: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What fails the run without being a failed check."""

    def declares_format_of(self, model: Model) -> bool:
        return self.suite.format_sent(model) in self.implementation.formats

    def counts_by(self, key: Callable[[Slot], Key]) -> defaultdict[Key, Counter[str]]:
        totals: defaultdict[Key, Counter[str]] = defaultdict(Counter)
        for slot, counts in self.results.counts.items():
            totals[key(slot)].update(counts)
        return totals


def run_checks(
    connect: Callable[[], Connection],
    suite: Suite,
    selection: Selection,
    *,
    limits: Limits | None = None,
    jobs: int = 1,
    stops_at: Callable[[Difference], bool] = lambda failure: False,
) -> Run:
    limits = limits or Limits()
    tasks = in_running_order(plan(suite, selection))
    sessions = [Session(connect, limits) for _ in range(min(jobs, len(tasks)))]
    # Answers are millions of small lists in no cycle, which the collector would keep walking.
    thresholds = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    try:
        implementation = greet(sessions[0])
        total = sum(len(batch) for task in tasks for batch in task.batches)
        with progress("Checking", total) as advance:
            runner = Runner(suite, implementation, selection, limits, advance, stops_at)
            results = runner.run(tasks, sessions)
    finally:
        gc.set_threshold(*thresholds)
        for session in sessions:
            session.close()
    for batch in (batch for task in tasks for batch in task.batches):
        results.counts[batch.slot]["planned"] += len(batch)
    return Run(
        suite,
        selection,
        implementation,
        results,
        new_session=lambda: Session(connect, Limits(limits.timeout, limits.load_timeout)),
        interrupted=runner.was_interrupted,
        stopped_because=runner.stopped_because,
        log=sessions[0].log,
    )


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

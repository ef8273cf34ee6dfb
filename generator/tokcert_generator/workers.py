"""Spreading independent work over the cores."""

import gc
import os
import signal
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import active_children, get_context
from typing import TypeVar

from tokcert.console.progress import progress
from tokcert.console.waiting import result_of
from tokcert.protocol.process_trees import Tree

Job = TypeVar("Job")
Result = TypeVar("Result")

_WORTH_A_POOL = 4
_MOST_WORKERS = 8


def run_jobs(title: str, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """The results in the jobs' order, whatever the number of cores."""
    if len(jobs) < _WORTH_A_POOL:
        return _collect(title, len(jobs), map(work, jobs)) if jobs else []
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    # Upstream has threads of its own, which a fork would copy in mid-step.
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
    trees: list[Tree] = []
    try:
        futures = [pool.submit(work, job) for job in jobs]
        trees += (Tree.watched(child.pid) for child in active_children() if child.pid)
        return _collect(title, len(jobs), map(result_of, futures))
    except BaseException:
        # A job can take minutes, and its result is no longer wanted.
        for tree in trees:
            tree.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        for tree in trees:
            tree.forget()


def _collect(title: str, count: int, pending: Iterable[Result]) -> list[Result]:
    results = []
    with progress(title, count) as advance:
        for result in pending:
            results.append(result)
            advance(1)
    return results


def _start_worker() -> None:
    # End without a traceback on Ctrl-C.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Loading a model makes many objects and few cycles, so frequent collections are wasted.
    gc.set_threshold(200_000)

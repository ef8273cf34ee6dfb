"""Spreading independent work over the cores."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import active_children, get_context
from pathlib import Path
from typing import TypeVar

import psutil

from tokcert.console.progress import progress
from tokcert.console.waiting import result_of
from tokcert.judging.garbage import rare_collections
from tokcert.protocol.process_trees import Tree

Job = TypeVar("Job")
Result = TypeVar("Result")

_WORTH_A_POOL = 4
_MOST_WORKERS = 8
_MOST_BYTES = 2_600 << 20
"""For all workers together."""
_BYTES_OF_A_WORKER, _BYTES_FOR_EACH_OF_A_MODEL = 400 << 20, 90
_SECONDS_OF_A_LARGE_JOB = 2
_CGROUP = Path("/sys/fs/cgroup")
_LARGEST_STOCK_FILE = 9 << 20


def run_jobs(
    title: str,
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    largest_model_file: int = _LARGEST_STOCK_FILE,
) -> list[Result]:
    """The results in the jobs' order, whatever the number of workers."""
    workers = min(len(jobs), worker_count(largest_model_file))
    if len(jobs) < _WORTH_A_POOL or workers == 1:
        return _collect(title, len(jobs), (_tidily(work, job) for job in jobs)) if jobs else []
    # Upstream has threads of its own, which a fork would copy in mid-step.
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
    trees: list[Tree] = []
    try:
        futures = [pool.submit(_tidily, work, job) for job in jobs]
        trees += (Tree.watched(child.pid) for child in active_children() if child.pid)
        return _collect(title, len(jobs), map(result_of, futures))
    except BrokenProcessPool:
        raise MemoryError("a worker process died, so it may have crashed instead") from None
    except BaseException:
        # A job can take minutes, and its result is no longer wanted.
        for tree in trees:
            tree.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        for tree in trees:
            tree.forget()


def worker_count(largest_model_file: int) -> int:
    each = _BYTES_OF_A_WORKER + _BYTES_FOR_EACH_OF_A_MODEL * largest_model_file
    room = min(_MOST_BYTES, psutil.virtual_memory().available, _container_limit() - each // 2)
    return max(1, min(os.cpu_count() or 1, _MOST_WORKERS, room // each))


def _container_limit() -> int:
    """psutil reports the host's memory."""
    try:
        return int((_CGROUP / "memory.max").read_text())
    except (OSError, ValueError):
        return sys.maxsize


@rare_collections()
def _tidily(work: Callable[[Job], Result], job: Job) -> Result:
    """A tokenizer and its caches form a cycle, which would outlast the job by far."""
    started = time.process_time()
    result = work(job)
    if time.process_time() - started > _SECONDS_OF_A_LARGE_JOB:
        gc.collect()
    return result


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

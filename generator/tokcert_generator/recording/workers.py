"""Spreading independent work over the cores."""

import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar

from tokcert.console.progress import progress

Job = TypeVar("Job")
Result = TypeVar("Result")

_WORTH_A_POOL = 4


def run_jobs(title: str, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """The results in the jobs' order, whatever the number of cores."""
    workers = min(os.cpu_count() or 1, 8)
    # Upstream has threads of its own, which a fork would copy in mid-step.
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _end_quietly_on_ctrl_c)
    results = []
    try:
        with progress(title, len(jobs)) as advance:
            for result in (pool.map if len(jobs) >= _WORTH_A_POOL else map)(work, jobs):
                results.append(result)
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def _end_quietly_on_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)

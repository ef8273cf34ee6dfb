"""Waiting in short steps, since on Windows Ctrl-C does not wake a wait that has no limit."""

from concurrent.futures import Future, wait
from typing import TypeVar

Result = TypeVar("Result")

STEP_SECONDS = 0.2


def result_of(future: Future[Result]) -> Result:
    while not future.done():
        wait([future], STEP_SECONDS)
    return future.result()

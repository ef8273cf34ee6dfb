"""A limit on the reference's time in this process, where no timeout of the runner reaches it.

A pattern such as `(\\w+\\s?)+@` takes Python's `re` for ever, while upstream's engines give up.
"""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from tokcert_reference.adapter import AnyTokenizer, ReferenceAdapter

_SECONDS, _SECONDS_PER_CHARACTER = 10, 0.0002
TOO_SLOW = "it ran out of time on one of the model's patterns"

_given_up: set[str] = set()
"""The paths of the models that ran out of time, which are not waited for again."""


class TimedReference(ReferenceAdapter):
    def load(self, **request: Any) -> None:
        self._path = request["path"]
        super().load(**request)

    def serve(self, tokenizer: AnyTokenizer) -> None:
        """In place of `load`, for one that was built in this process."""
        self._path, self._loaded = f"tokenizer {id(tokenizer)}", tokenizer

    def encode(self, **request: Any) -> dict[str, Any]:
        with self._time_limit(sum(map(len, request["texts"]))):
            return super().encode(**request)

    def decode(self, **request: Any) -> list[str]:
        with self._time_limit(10 * sum(map(len, request["ids"]))):
            return super().decode(**request)

    @contextmanager
    def _time_limit(self, characters: int) -> Iterator[None]:
        """In CPU time, so that a busy machine changes no answer. Windows has no such timer."""
        if self._path in _given_up:
            raise TimeoutError(TOO_SLOW)
        if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
            yield
            return
        signal.signal(signal.SIGVTALRM, partial(_give_up, self._path))
        signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS + _SECONDS_PER_CHARACTER * characters)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _give_up(path: str, *arguments: object) -> None:
    """Not a method: the handler stays set, and would keep the tokenizer alive."""
    _given_up.add(path)
    raise TimeoutError(TOO_SLOW)


TIMED_REFERENCE = f"{__name__}:{TimedReference.__name__}"

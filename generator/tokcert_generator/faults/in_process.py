"""The reference behind the runner's Connection, in this process, so that swaps reach it."""

from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from tokcert.protocol import host
from tokcert.protocol.operations import Message
from tokcert.swapping.steps import Swaps, swapped
from tokcert.swapping.time_limit import TimedReference

Shortcuts = Callable[[Message], AbstractContextManager[None]]
"""What to answer a request under, beside the swaps."""


class InProcess:
    takes_batches, window = True, 1

    def __init__(
        self, swaps: Swaps | None = None, shortcuts: Shortcuts = lambda request: nullcontext()
    ) -> None:
        self._swaps, self._shortcuts = swaps or {}, shortcuts
        self.log: deque[str] = deque()
        self._adapter = TimedReference()

    def send(self, request: Message, timeout: float) -> None:
        with swapped(self._swaps), self._shortcuts(request):
            self._reply = host.answer(self._adapter, request)

    def receive(self, timeout: float) -> Message:
        return self._reply

    def close(self, *, politely: bool = False) -> None:
        """It has no process."""

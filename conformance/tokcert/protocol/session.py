"""One adapter at a time with its model loaded, started again whenever it is lost."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from tokcert.adapter import PROTOCOL
from tokcert.protocol.operations import Message
from tokcert.protocol.process import Connection
from tokcert.protocol.replies import (
    AdapterError,
    Implementation,
    NotServed,
    raise_refusal,
    read_answers,
    read_hello,
)

MAX_RESTARTS = 200
MAX_HANGS = 5


class RunStopped(Exception):
    """The run is over: the user stopped it, or the adapter used up its restarts."""


@dataclass
class Limits:
    """Shared by the sessions of one run."""

    timeout: float = 30
    load_timeout: float = 120
    restarts: int = 0
    hangs: int = 0
    halt: threading.Event = field(default_factory=threading.Event)

    @property
    def is_used_up(self) -> bool:
        return self.restarts > MAX_RESTARTS or self.hangs >= MAX_HANGS


@dataclass(frozen=True)
class Subject:
    """What is on trial: an adapter or a server."""

    connect: Callable[[], Connection]
    arguments: Sequence[str] = ()
    """They end a command line that runs it again."""
    timeout: float = Limits.timeout
    load_timeout: float = Limits.load_timeout
    jobs: int = 1

    def new_limits(self) -> Limits:
        return Limits(self.timeout, self.load_timeout)

    def new_session(self) -> "Session":
        """With limits of its own."""
        return Session(self.connect, self.new_limits())


@dataclass
class Exchange:
    """A request whose reply is taken later."""

    request: Message
    timeout: float
    is_sent: bool = False
    had_company: bool = False
    """Another request was on its way with it."""
    outcome: Message | AdapterError | None = None


class Session:
    def __init__(self, connect: Callable[[], Connection], limits: Limits) -> None:
        self._connect = connect
        self.limits = limits
        self._connection: Connection | None = None
        self._loaded: Message | None = None
        self._loading: Exchange | None = None
        self._on_the_way: deque[Exchange] = deque()
        self.batch_limit = self.window = 2**31
        """Both shrink to what the adapter turns out to bear."""
        self.restarts = 0
        self.log: list[str] = []

    def start(self) -> Implementation:
        self._connection = self._connect()
        self.window = min(self.window, self._connection.window)
        if not self._connection.takes_batches:
            self.batch_limit = 1
        self._halt_if_asked()
        hello = {"op": "hello", "protocol": PROTOCOL}
        return read_hello(self._exchange(hello, self.limits.load_timeout))

    def begin_load(self, request: Message) -> None:
        """The adapter works on it until `load` comes for the reply."""
        is_begun = self._loading and self._loading.is_sent and self._loading.request == request
        if request != self._loaded and not is_begun:
            self.clear_the_way()
            self._loaded, self._loading = None, Exchange(request, self.limits.load_timeout)
            self.send(self._loading)

    def load(self, request: Message) -> None:
        self.begin_load(request)
        if loading := self._loading:
            self._loading = None
            self.reply_to(loading)
            self._loaded = request

    def ask(self, request: Message) -> dict[str, list[Any]]:
        """One try at one request."""
        self._revive()
        return read_answers(request, self._exchange(request, self.limits.timeout))

    @property
    def can_send_ahead(self) -> bool:
        has_room = len(self._on_the_way) < self.window
        return self._connection is not None and has_room and not self.limits.halt.is_set()

    def send(self, exchange: Exchange) -> None:
        connection = self._revive()
        for other in self._on_the_way:
            other.had_company = exchange.had_company = True
        exchange.is_sent = True
        self._on_the_way.append(exchange)
        connection.send(exchange.request, exchange.timeout)

    def outcome(self, oldest: Exchange) -> Message | AdapterError:
        if oldest.outcome is None:
            with suppress(IndexError):  # Another thread has closed the session.
                self._on_the_way.popleft()
            try:
                oldest.outcome = self._receive(oldest.timeout)
            except AdapterError as error:
                oldest.outcome = error
        return oldest.outcome

    def reply_to(self, oldest: Exchange) -> Message:
        if isinstance(outcome := self.outcome(oldest), AdapterError):
            raise outcome
        return outcome

    def clear_the_way(self) -> None:
        """Takes the replies that would come before the next request's."""
        while self._on_the_way:
            self.outcome(self._on_the_way[0])

    def withdraw(self) -> None:
        """Gives up on the requests that are on their way."""
        if self._on_the_way:
            self._drop_connection(politely=False)

    def interrupt(self) -> None:
        """From another thread. Replies that came ahead of their turn can still be collected."""
        if (connection := self._connection) and connection.window > 1:
            connection.close()
        else:
            self.close()

    def close(self) -> None:
        self._drop_connection(politely=not self.limits.halt.is_set())

    def _revive(self) -> Connection:
        self._halt_if_asked()
        if self._connection is None:
            try:
                self.start()
                if self._loaded:
                    self._exchange(self._loaded, self.limits.load_timeout)
            except AdapterError as error:
                raise RunStopped(f"The adapter did not start again ({error}).") from None
        assert self._connection
        return self._connection

    def _drop_connection(self, *, politely: bool) -> None:
        connection, self._connection = self._connection, None
        unanswered, self._on_the_way = self._on_the_way, deque()
        for exchange in unanswered:
            exchange.is_sent = exchange.had_company = False
        if connection:
            connection.close(politely=politely)
            self.log = list(connection.log) or self.log

    def _halt_if_asked(self) -> None:
        if self.limits.halt.is_set():
            raise RunStopped

    def _exchange(self, request: Message, timeout: float) -> Message:
        if connection := self._connection:
            connection.send(request, timeout)
        return self._receive(timeout)

    def _receive(self, timeout: float) -> Message:
        connection = self._connection
        if connection is None:
            raise RunStopped
        try:
            reply = connection.receive(timeout)
        except NotServed:
            raise
        except AdapterError:
            self._drop_connection(politely=False)
            self.window = 1
            # A process that we stopped ourselves is not the input's fault.
            self._halt_if_asked()
            self.limits.restarts += 1
            self.restarts += 1
            raise
        raise_refusal(reply)
        return reply

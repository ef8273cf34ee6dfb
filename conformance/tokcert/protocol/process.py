"""One adapter process: lines in, lines out, and nothing left running."""

import contextlib
import json
import math
import os
import queue
import shutil
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import IO, Protocol

from tokcert.adapter import PROTOCOL
from tokcert.protocol.operations import Message
from tokcert.protocol.pending import PendingRequest
from tokcert.protocol.process_trees import APART, Tree
from tokcert.protocol.replies import AdapterError

MAX_OUTPUT_BYTES = 32 * 2**20
"""On stdout, for one request. The largest right reply is under a fifth of it."""
_LOG_LINES = 40
_LOG_LINE_BYTES = 1000
_POLL_SECONDS = 0.1
_DOUBT_SECONDS = 0.02
_PROBES_ON_THE_WAY = 2
_GRACE_SECONDS = 1.0

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Connection(Protocol):
    log: deque[str]
    takes_batches: bool

    def send(self, request: Message, timeout: float) -> None:
        """Whatever goes wrong here is raised by `receive`."""

    def receive(self, timeout: float) -> Message:
        """The reply to the last request. After an AdapterError but NotServed, it is useless."""

    def close(self, *, politely: bool = False) -> None: ...


class Process:
    takes_batches = True

    def __init__(self, command: Sequence[str]) -> None:
        try:
            self._process = subprocess.Popen(
                [_program(command[0]), *command[1:]],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                **APART,
            )
        except OSError as error:
            raise AdapterError(
                "crash", f"{command[0]} cannot be started: {error.strerror}"
            ) from None
        self._tree = Tree.watched(self._process.pid)
        self.log: deque[str] = deque(maxlen=_LOG_LINES)
        self._events: queue.SimpleQueue[Message | AdapterError | None] = queue.SimpleQueue()
        self._request_id = self._output_bytes = 0
        self._pending: PendingRequest | None = None
        self._probes: deque[int] = deque(maxlen=_PROBES_ON_THE_WAY)
        self._is_closed = False
        self._write_limit: tuple[float, float] | None = None
        threading.Thread(target=self._watch_writes, daemon=True).start()
        self._readers = [
            self._start(self._read_stdout, self._process.stdout),
            self._start(self._read_stderr, self._process.stderr),
        ]

    def send(self, request: Message, timeout: float) -> None:
        self._request_id += 1
        request = {"id": self._request_id, **request}
        self._output_bytes = 0
        self._pending = PendingRequest(request, frozenset(self._probes))
        self._write(request, timeout)

    def receive(self, timeout: float) -> Message:
        deadline = time.monotonic() + timeout
        while True:
            try:
                event = self._events.get(timeout=_DOUBT_SECONDS)
            except queue.Empty:
                if self._process.poll() is not None:
                    # A child that it left behind would keep stdout open.
                    self._kill()
                if time.monotonic() > deadline:
                    raise self._no_reply(timeout) from None
                self._probe_if_in_doubt(timeout)
                continue
            if isinstance(event, dict):
                return event
            raise event or self._crash()

    def _write(self, request: Message, timeout: float) -> None:
        line = _encode(request).encode("ascii") + b"\n"
        self._write_limit = time.monotonic(), timeout
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):
            self._process.stdin.write(line)
            self._process.stdin.flush()
        self._write_limit = None

    def _probe_if_in_doubt(self, timeout: float) -> None:
        pending = self._pending
        if pending and pending.doubtful and pending.probe_id is None:
            self._request_id += 1
            pending.probe_id = self._request_id
            self._probes.append(self._request_id)
            self._write({"id": self._request_id, "op": "hello", "protocol": PROTOCOL}, timeout)

    def _no_reply(self, timeout: float) -> AdapterError:
        error, pending = _timed_out(timeout), self._pending
        if pending and isinstance(pending.doubtful, dict):
            return AdapterError(error.kind, f"{error.message}, only a line with the request's id")
        return error

    def close(self, *, politely: bool = False) -> None:
        assert self._process.stdin
        if not politely:
            self._kill()
        with contextlib.suppress(OSError, ValueError):
            self._process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        self._kill()
        self._process.wait()
        self._is_closed = True
        self._tree.forget()
        for reader in self._readers:
            reader.join(_GRACE_SECONDS)

    def _crash(self) -> AdapterError:
        self.close(politely=True)
        code = self._process.returncode
        ending = f"exit code {code}" if code >= 0 else signal.strsignal(-code)
        last_words = [line for line in self.log if not line.startswith((" ", "\t", "note:"))][-1:]
        return AdapterError("crash", ": ".join([f"the adapter ended ({ending})", *last_words]))

    def _watch_writes(self) -> None:
        """A write blocks for ever when the adapter has stopped reading."""
        while not self._is_closed:
            time.sleep(_POLL_SECONDS)
            started, timeout = self._write_limit or (math.inf, 0)
            if time.monotonic() - started > timeout:
                self._abandon(_timed_out(timeout))
                return

    def _abandon(self, error: AdapterError) -> None:
        self._events.put(error)
        self._kill()

    def _kill(self) -> None:
        if not self._is_closed:
            self._tree.kill()

    @staticmethod
    def _start(read: Callable[[IO[bytes]], None], stream: IO[bytes] | None) -> threading.Thread:
        thread = threading.Thread(target=read, args=[stream], daemon=True)
        thread.start()
        return thread

    def _read_stdout(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(MAX_OUTPUT_BYTES + 1):
                self._output_bytes += len(line)
                if self._output_bytes > MAX_OUTPUT_BYTES:
                    limit = f"over {MAX_OUTPUT_BYTES >> 20} MB of output for one request"
                    self._abandon(AdapterError("malformed", limit))
                    break
                pending = self._pending
                event = pending.read(line) if pending else None
                if event is None:
                    self._keep(line)
                else:
                    self._pending = None
                    self._events.put(event)
        self._events.put(None)

    def _read_stderr(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(2**16):
                self._keep(line)

    def _keep(self, line: bytes) -> None:
        if text := line[:_LOG_LINE_BYTES].decode("utf-8", "replace").rstrip():
            self.log.append(text)


def _program(name: str) -> str:
    """By itself, Windows finds an .exe but no .cmd launcher, such as npx."""
    folder, base = os.path.split(name)
    return shutil.which(base, path=folder or None) or name


def _timed_out(timeout: float) -> AdapterError:
    return AdapterError("timeout", f"no reply within {timeout:g} s")

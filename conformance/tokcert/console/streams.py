"""stdout and stderr that may be closed or full, without costing a run its reports.

Nothing that is written to them is a command to the CI service that reads the log.
"""

import errno
import io
import os
import re
import sys
from typing import Any, TextIO

# The second is how Windows says that a pipe's reader has gone.
_NOBODY_READS = (errno.EPIPE, errno.EINVAL, errno.EBADF)

# GitHub obeys `::` at the start of a line. It, Azure and TeamCity obey `##...[` anywhere.
_LOG_COMMAND = re.compile(r"(?m)^([^\S\n]*):(?=:)|(##(?:vso|teamcity)?)\[(?=[a-z])")

write_errors: list[OSError] = []
"""Those on stdout that lost something which was wanted."""


class _Forgiving(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if self.fileno() == 1 and error.errno not in _NOBODY_READS:
                write_errors.append(error)
            return len(data)


def inert(text: str) -> str:
    return _LOG_COMMAND.sub(lambda m: rf"{m[2]}\u005b" if m[2] else rf"{m[1]}\u003a", text)


class InertStream:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return self._stream.write(inert(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            stream = open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115
        elif stream is getattr(sys, f"__{name}__") and not stream.isatty():
            raw = io.BufferedWriter(_Forgiving(stream.fileno(), "w", closefd=False))
            is_prompt = name == "stderr" or stream.write_through
            stream = io.TextIOWrapper(raw, stream.encoding, line_buffering=is_prompt)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        setattr(sys, name, stream)

"""stdout and stderr that may be closed or full, without costing a run its reports."""

import errno
import io
import os
import sys
from typing import Any

# The second is how Windows says that a pipe's reader has gone.
_NOBODY_READS = (errno.EPIPE, errno.EINVAL, errno.EBADF)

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

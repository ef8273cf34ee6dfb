"""A corpus, one document a line, read as a stream."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import IO, Any

from tokcert.console.errors import InputError
from tokcert.console.progress import progress
from tokcert.storage.canonical import has_lone_surrogate
from tokcert.storage.files import encoding_of, refuse_failed_download
from tokcert.storage.schemas import suggestion

MAX_LINE_LENGTH = 1_000_000
STDIN = Path("-")
_BAD_LINES_NAMED = 10
_HOPELESS_LINES = 20
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_GZIP = b"\x1f\x8b"
_PACKED = {
    b"\x28\xb5\x2f\xfd": "Zstandard",
    b"\xfd7zXZ": "xz",
    b"BZh91AY": "bzip2",
    b"PK\x03\x04": "zip",
    b"PAR1": "Parquet",
}

Document = tuple[int, str]
"""Its line, or its place among fuzzed inputs, and its text."""


class _BadLine(Exception):
    pass


@dataclass
class Corpus:
    path: Path
    json_field: str | None = None
    bad_lines: int = 0
    problems: list[str] = field(default_factory=list)
    """The first few bad lines, each with its number and its cause."""

    def __post_init__(self) -> None:
        if self.path != STDIN and (self.path.is_dir() or not self.path.exists()):
            raise InputError(
                f"{self.path}: is not a file. Give --corpus a text or JSON Lines file."
            )
        if self.path.name.lower().removesuffix(".gz").endswith(_JSON_SUFFIXES):
            self.json_field = self.json_field or "text"

    def documents(self) -> Iterator[Document]:
        """A bad line is noted and passed over, so that it does not cost a long run its results."""
        self.bad_lines, self.problems = 0, []
        has_any = False
        for number, line in self._lines():
            try:
                text = self._text(line)
            except _BadLine as cause:
                self._note(number, str(cause))
                if not has_any and self.bad_lines >= _HOPELESS_LINES:
                    break
                continue
            if text is not None:
                has_any = True
                yield number, text
        if not has_any:
            raise InputError(
                next(iter(self.problems), f"{self.path}: holds no text. Check the file.")
            )

    def _note(self, number: int, cause: str) -> None:
        self.bad_lines += 1
        if len(self.problems) < _BAD_LINES_NAMED:
            self.problems.append(f"{self.path}: line {number:,} {cause}")

    def _lines(self) -> Iterator[tuple[int, str]]:
        number = position = 0
        size = self.path.stat().st_size if self.path.is_file() else 0
        with ExitStack() as stack:
            try:
                raw = (
                    sys.stdin.buffer
                    if self.path == STDIN
                    else stack.enter_context(self.path.open("rb"))
                )
            except OSError as error:
                raise InputError(f"{self.path}: cannot be read: {error.strerror}.") from None
            advance = stack.enter_context(progress("Comparing bytes", size))
            try:
                stream = self._decoded(raw)
                for number in count(1):
                    if not (line := stream.readline(MAX_LINE_LENGTH + 1)):
                        break
                    rest = line
                    while rest and not rest.endswith("\n"):
                        rest = stream.readline(MAX_LINE_LENGTH)
                    yield number, line.removesuffix("\n")
                    if size and number % 256 == 0:
                        advance(-position + (position := raw.tell()))
            except (OSError, EOFError, zlib.error, UnicodeError) as error:
                self._note(
                    max(number, 1), f"and the rest cannot be read ({error}). Get the file again."
                )

    def _decoded(self, stream: Any) -> IO[str]:
        if stream.peek(2).startswith(_GZIP):
            stream = gzip.GzipFile(fileobj=stream)
        start = stream.peek(200)[:200]
        refuse_failed_download(start, self.path)
        for mark, kind in _PACKED.items():
            if start.startswith(mark):
                raise InputError(
                    f"{self.path}: is a {kind} file. Give text or JSON Lines, plain or gzipped."
                )
        encoding = encoding_of(start)
        is_utf8 = encoding.startswith("utf-8")
        if is_utf8 and b"\0" in start[:4]:
            raise InputError(
                f"{self.path}: is binary, or UTF-16 with no byte order mark. Use UTF-8."
            )
        # What does not decode becomes a lone surrogate, and so costs its own line alone.
        return io.TextIOWrapper(stream, encoding, "surrogateescape" if is_utf8 else "surrogatepass")

    def _text(self, line: str) -> str | None:
        if len(line) > MAX_LINE_LENGTH:
            raise _BadLine(f"is over {MAX_LINE_LENGTH:,} characters. Split it.")
        if not line.isascii() and has_lone_surrogate(line):
            raise _BadLine("is not valid UTF-8. Save the file as UTF-8.")
        if self.json_field is None:
            return line or None
        # Files that were joined with `cat` keep their byte order marks.
        line = line.removeprefix("\ufeff")
        return self._field_of(line, self.json_field) if line.strip() else None

    @staticmethod
    def _field_of(line: str, name: str) -> str:
        try:
            value = json.loads(line, strict=False)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", "too deep or too long")
            raise _BadLine(f"is not JSON ({reason}). Write one object a line.") from None
        for key in [name] if isinstance(value, dict) and name in value else name.split("."):
            if isinstance(value, dict):
                if key not in value:
                    way_out = suggestion(key, value) or f" It has: {', '.join(value)[:200]}."
                    raise _BadLine(f"has no field {name!r}.{way_out} Name one with --field.")
                value = value[key]
        if not isinstance(value, str):
            raise _BadLine(f"has no string as its {name!r}. Name another with --field.")
        if not value.isascii() and has_lone_surrogate(value):
            raise _BadLine("holds a lone surrogate, which upstream cannot take. Remove it.")
        return value

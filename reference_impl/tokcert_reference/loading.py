"""Reading a model's bytes under limits, and saying which file was wrong."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from tokcert_reference.errors import ModelError, UnsupportedError

Source = str | os.PathLike[str] | BinaryIO

_CHUNK = 1 << 20
_HINTS_BY_FIRST_BYTES = {
    (b"version https://git-lfs",): "It is a Git LFS pointer: run `git lfs pull`.",
    (b"<!DOCTYPE", b"<!doctype", b"<html"): "It is a web page: download the raw file.",
    (b"\xff\xfe", b"\xfe\xff"): "It is UTF-16: save it as UTF-8.",
    (b"\xef\xbb\xbf",): "It starts with a byte order mark, which upstream keeps: save it without.",
}


@dataclass(frozen=True, kw_only=True)
class LoadLimits:
    max_file_bytes: int = 256 << 20
    max_entries: int = 4_000_000  # in a vocabulary, or a list of merges
    max_token_length: int = 65_536  # code points
    max_depth: int = 64  # of a component in a tokenizer.json
    max_padding: int = 1 << 24  # tokens

    def check_count(self, count: int) -> None:
        if count > self.max_entries:
            raise ModelError(f"it has more than max_entries, {self.max_entries:,} entries")

    def check_tokens(self, tokens: Iterable[str]) -> None:
        lengths = [*map(len, tokens)]
        self.check_count(len(lengths))
        if max(lengths, default=0) > self.max_token_length:
            raise ModelError(f"a token is over max_token_length, {self.max_token_length:,}")


DEFAULT_LIMITS = LoadLimits()


@contextmanager
def reading(source: Source, limits: LoadLimits) -> Iterator[bytes]:
    """Gives the bytes, and puts the file's name on any refusal. A stream is left open."""
    is_path = isinstance(source, str | os.PathLike)
    name, data = source if is_path else getattr(source, "name", "the stream"), b""
    try:
        if isinstance(source, str | os.PathLike):
            with Path(source).open("rb") as stream:
                data = _read(stream, limits)
        else:
            data = _read(source, limits)
        yield data
    except (ModelError, UnsupportedError) as error:
        hints = [hint for starts, hint in _HINTS_BY_FIRST_BYTES.items() if data.startswith(starts)]
        raise type(error)(". ".join([f"{name}: {error}", *hints])) from None


def _read(stream: BinaryIO, limits: LoadLimits) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(min(_CHUNK, limits.max_file_bytes + 1 - size)):
        if not isinstance(chunk, bytes):
            raise TypeError("the stream gives text: open it in binary mode")
        size += len(chunk)
        if size > limits.max_file_bytes:
            raise ModelError(f"it is over max_file_bytes, {limits.max_file_bytes:,} bytes")
        chunks.append(chunk)
    return b"".join(chunks)


def utf8(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ModelError(f"line {line} is not UTF-8") from None


def lines(text: str) -> list[str]:
    """A line ends at LF or CRLF and nowhere else. The last line need not end."""
    found = text.replace("\r\n", "\n").split("\n")
    return found if found[-1] else found[:-1]

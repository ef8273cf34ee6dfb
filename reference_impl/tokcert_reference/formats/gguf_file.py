"""The container of a GGUF file: a header, then typed keys and values. Weights are never read."""

import struct
from dataclasses import dataclass
from typing import Any, BinaryIO

from tokcert_reference.errors import ModelError, UnsupportedError
from tokcert_reference.loading import LoadLimits
from tokcert_reference.rules import implements

Metadata = dict[str, Any]
"""A value is a number, a boolean, bytes for a string, a list of such bytes, or Numbers."""

MAGIC = b"GGUF"
VERSIONS = (2, 3)
_STRING, _ARRAY = 8, 9
_SCALARS = {
    0: "B",
    1: "b",
    2: "H",
    3: "h",
    4: "I",
    5: "i",
    6: "f",
    7: "?",
    10: "Q",
    11: "q",
    12: "d",
}

_ARRAYS_OF_STRINGS = 2  # the tokens and the merges


@dataclass(frozen=True)
class Numbers:
    """An array as it is stored. As a list it takes ten times the memory, and few are used."""

    code: str
    data: bytes

    def unpack(self) -> list[Any]:
        count = len(self.data) // struct.calcsize(f"<{self.code}")
        return list(struct.unpack(f"<{count}{self.code}", self.data))


@implements("0250.container", "0250.malformed")
def read_metadata(stream: BinaryIO, limits: LoadLimits) -> Metadata:
    """Leaves the stream just after the last value."""
    reader = Reader(stream, limits)
    if stream.read(len(MAGIC)) != MAGIC:
        raise ModelError("it does not start with GGUF")
    check_version(reader.number("I"))
    reader.number("Q")  # how many tensors follow
    metadata: Metadata = {}
    for _ in range(reader.count()):
        key = reader.string().decode(errors="replace")
        if key in metadata:
            raise ModelError(f"the key {key[:80]!r} is given twice")
        metadata[key] = reader.value(reader.number("I"))
    return metadata


@implements("0250.container")
def check_version(version: int) -> None:
    if version and version % 2**16 == 0:
        raise UnsupportedError("the reference does not read a big-endian GGUF")
    if version not in VERSIONS:
        raise ModelError(f"its GGUF version is {version}, not 2 or 3")


class Reader:
    def __init__(self, stream: BinaryIO, limits: LoadLimits) -> None:
        self.stream, self.limits = stream, limits
        self.room = limits.max_file_bytes - len(MAGIC)
        self.strings = 0

    def take(self, size: int) -> bytes:
        self.room -= size
        if self.room < 0:
            limit = self.limits.max_file_bytes
            raise ModelError(f"its metadata is over max_file_bytes, {limit:,} bytes")
        data = self.stream.read(size)
        if len(data) < size:
            raise ModelError("it ends in the middle of its metadata")
        return data

    def number(self, code: str) -> Any:
        return struct.unpack(f"<{code}", self.take(struct.calcsize(code)))[0]

    def count(self) -> int:
        count = int(self.number("Q"))
        self.limits.check_count(count)
        return count

    def string(self) -> bytes:
        return self.take(int.from_bytes(self.take(8), "little"))

    @implements("0250.container")
    def value(self, kind: int) -> Any:
        if kind == _ARRAY:
            return self.array(self.number("I"), self.count())
        return unpacked(self.array(kind, 1))[0]

    def array(self, kind: int, count: int) -> list[bytes] | Numbers:
        if kind == _STRING:
            self.strings += count
            self.limits.check_count(self.strings // _ARRAYS_OF_STRINGS)
            return [self.string() for _ in range(count)]
        if kind not in _SCALARS:
            raise ModelError(f"a value or an array's item has the type {kind}, which none may have")
        return Numbers(_SCALARS[kind], self.take(count * struct.calcsize(_SCALARS[kind])))


def unpacked(value: Any) -> Any:
    return value.unpack() if isinstance(value, Numbers) else value

"""Enough of the Protocol Buffers wire format to read a .model."""

from collections.abc import Iterator

from tokcert_reference.errors import ModelError
from tokcert_reference.rules import implements

VARINT, FIXED_64, BYTES, FIXED_32 = 0, 1, 2, 5


def tag(number: int, wire_type: int) -> int:
    return number << 3 | wire_type


@implements("0209.any-field-order", "0209.malformed")
def fields(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each field's tag and undecoded value."""
    position, size = 0, len(data)
    while position < size:
        key, start = varint(data, position)
        key &= 0xFFFFFFFF  # as upstream's parser does
        wire_type = key & 7
        if key < 8 or start > position + 5:
            raise malformed("a field's number is out of range")
        if wire_type == BYTES:
            length, start = varint(data, start)
            position = start + length
        elif wire_type == VARINT:
            position = varint(data, start)[1]
        elif wire_type in (FIXED_32, FIXED_64):
            position = start + (4 if wire_type == FIXED_32 else 8)
        else:
            raise malformed(f"a field has wire type {wire_type}")
        if position > size:
            raise malformed("it ends inside a field")
        yield key, data[start:position]


def varint(data: bytes, start: int = 0) -> tuple[int, int]:
    """The number at `start`, and where it ends."""
    value = 0
    for index, byte in enumerate(data[start : start + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value & (2**64 - 1), start + index + 1
    raise malformed("a number does not end")


def malformed(cause: str) -> ModelError:
    return ModelError(f"it is not a SentencePiece model, or is cut short: {cause}")

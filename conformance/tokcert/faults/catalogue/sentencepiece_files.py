"""Reading a .model."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from tokcert.faults.fault import Step, fault
from tokcert_reference.errors import ModelError
from tokcert_reference.sentencepiece.vocabulary import PieceType


@fault("0209.defaults", "sentencepiece.model_file._flag")
def spm_missing_flags_are_false(right: Step) -> Step:
    """A flag that the file leaves out is false, as in proto3. The whitespace flags default to
    true."""
    return lambda fields, number, default: right(fields, number, False)


@fault("0209.any-field-order", "sentencepiece.protobuf.FIXED_64")
def spm_cannot_skip_64_bit_fields(right: Step) -> Step:
    """A file with an unknown 64-bit field does not load. Skip unknown fields of every wire type."""
    return -1  # no field has this wire type


@fault("0209.exact-pieces", "sentencepiece.pieces.Pieces.by_text")
def spm_pieces_lose_a_byte_order_mark(right: Step) -> Step:
    """A piece loses a leading U+FEFF, as with JavaScript's TextDecoder. Keep every byte."""
    return lambda self, types: {
        text.removeprefix("\ufeff"): id for text, id in right(self, types).items()
    }


@fault("0209.malformed", "sentencepiece.protobuf.fields")
def spm_loads_a_cut_file(right: Step) -> Step:
    """A file that is cut short loads as far as it goes. Refuse a field that runs past the end."""

    def fields(data: bytes) -> Iterator[tuple[int, bytes]]:
        with suppress(ModelError):
            yield from right(data)

    return fields


@fault("0209.one-unknown", "sentencepiece.validation.check_unknown")
def spm_does_not_count_unknown_pieces(right: Step) -> Step:
    """A file loads with no piece of type UNKNOWN, or with two. Require exactly one."""
    return lambda vocabulary: None


@fault("0209.distinct-pieces", "sentencepiece.validation.check_duplicates")
def spm_accepts_repeated_pieces(right: Step) -> Step:
    """A file that has the same piece twice loads. Refuse it."""
    return lambda vocabulary: None


@fault("0209.byte-pieces-complete", "sentencepiece.model_file.parse")
def spm_infers_byte_fallback(right: Step) -> Step:
    """Byte fallback is on wherever there are byte pieces. Read the flag, and refuse a file whose
    pieces disagree with it."""

    def parse(data: bytes, limits: Step) -> Step:
        vocabulary = right(data, limits)
        return replace(vocabulary, byte_fallback=PieceType.BYTE in vocabulary.types)

    return parse

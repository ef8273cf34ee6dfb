"""The contents of a .model file, as immutable values."""

from dataclasses import dataclass, field
from enum import IntEnum


class PieceType(IntEnum):
    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6


class ModelType(IntEnum):
    UNIGRAM = 1
    BPE = 2
    WORD = 3
    CHAR = 4


@dataclass(frozen=True, kw_only=True)
class NormalizerSpec:
    character_map: bytes = field(repr=False)
    add_dummy_prefix: bool
    remove_extra_whitespaces: bool
    escape_whitespaces: bool


@dataclass(frozen=True, kw_only=True)
class SentencePieceVocabulary:
    pieces: tuple[str, ...] = field(repr=False)
    scores: tuple[float, ...] = field(repr=False)
    types: tuple[PieceType, ...] = field(repr=False)
    model_type: ModelType
    byte_fallback: bool
    whitespace_as_suffix: bool
    unknown_surface: str
    normalizer: NormalizerSpec
    denormalizer: NormalizerSpec
    bos_piece: str = "<s>"

    @property
    def count(self) -> int:
        return len(self.pieces)

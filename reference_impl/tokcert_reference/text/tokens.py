"""What encoding gives."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tokcert_reference.text.alignment import Span


class Token(NamedTuple):
    id: int
    text: str = ""  # the vocabulary's entry, or what an added or unknown token matched
    span: Span = (0, 0)
    type_id: int = 0
    attention: int = 1
    word: int | None = None


@dataclass(frozen=True)
class Encoding:
    ids: list[int]
    tokens: list[str]  # the vocabulary's entry for each id
    offsets: list[Span]  # [start, end) in code points of the original text
    type_ids: list[int]
    attention_mask: list[int]
    word_ids: list[int | None] = field(default_factory=list)  # None for an inserted token
    overflow: list[list[int]] = field(default_factory=list)  # the ids of each further window

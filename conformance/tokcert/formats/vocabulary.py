"""What a model's ids stand for: to show tokens beside ids, and to weigh ties.

The files were checked by digest and loaded by upstream, so their readers check nothing.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

Value = TypeVar("Value")

UNKNOWN_TOKENS = ("[UNK]", "<unk>")


@dataclass(frozen=True)
class Vocabulary:
    tokens: Mapping[int, str]
    scores: Mapping[int, float] = field(default_factory=dict)
    """Of a unigram model's ordinary pieces. Empty for any other model."""
    added: list[dict[str, Any]] = field(default_factory=list)
    unknown_id: int | None = None
    """Of a unigram model, or of any .model."""
    markers: Sequence[int] = ()
    """Special tokens whose spelling in a text is ordinary text, as in a .model or a tekken.json."""

    @cached_property
    def lowest_score(self) -> float:
        return min(self.scores.values())

    @cached_property
    def one_character_pieces(self) -> frozenset[str]:
        return frozenset(token for token in self.tokens.values() if len(token) == 1)

    @cached_property
    def added_ids_but_unknown(self) -> frozenset[int]:
        """Any text can give the unknown token."""
        added = (one for one in self.added if one["content"] not in UNKNOWN_TOKENS)
        return frozenset(one["id"] for one in added) - {self.unknown_id}

    def spell(self, ids: list[int]) -> list[str | None]:
        return [self.tokens.get(one) for one in ids]


@dataclass(frozen=True, eq=False)
class ById(Mapping[int, Value]):
    """A sequence as a mapping. As a dict, each of XLM-R's would take 18 MB more."""

    listed: Sequence[Value]
    left_out: Set[int] = frozenset()
    beyond: Mapping[int, Value] = field(default_factory=dict)

    def __getitem__(self, id: int) -> Value:
        is_listed = 0 <= id < len(self.listed) and id not in self.left_out
        return self.listed[id] if is_listed else self.beyond[id]

    def __iter__(self) -> Iterator[int]:
        yield from (id for id in range(len(self.listed)) if id not in self.left_out)
        yield from self.beyond

    def __len__(self) -> int:
        return len(self.listed) - len(self.left_out) + len(self.beyond)


def vocabulary_of(tokens: dict[int, str], added: list[dict[str, Any]]) -> Vocabulary:
    return Vocabulary(tokens | {entry["id"]: entry["content"] for entry in added}, added=added)


def tokens_by_id(entries: dict[str, Any]) -> dict[int, str]:
    return {index: token for token, index in entries.items() if isinstance(index, int)}

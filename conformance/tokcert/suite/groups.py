"""A group: one case's recorded answers on one model. docs/formats.md describes the files."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from tokcert.storage.canonical import restore_text

Record = dict[str, Any]
"""One input with its answers, as the oracle stores it."""

ROBUSTNESS_LENGTH = 100_000
_REQUIRED_KEYS = {
    "encode": ("text", "ids"),
    "decode": ("ids", "decoded"),
    "refuse": ("text",),
    "sweep": (),
}


@dataclass(frozen=True)
class Group:
    case: str
    model: str
    op: str
    """`encode`, `decode`, `refuse` or `sweep`."""
    source: str = "upstream"
    add_special_tokens: bool = False
    skip_special_tokens: bool = False
    want: list[str] = field(default_factory=list)
    context: str = ""
    answers: str = ""
    """A sweep's file."""
    needs: list[str] = field(default_factory=list)
    """A sweep's features. Other groups have theirs in each input."""
    inputs: list[Record] = field(default_factory=list)

    def request(self, records: Sequence[Record], want: Sequence[str]) -> dict[str, Any]:
        """The request for these inputs, which are all pairs or all single."""
        if self.op == "decode":
            ids = [record["ids"] for record in records]
            return {"op": "decode", "ids": ids, "skip_special_tokens": self.skip_special_tokens}
        texts = [restore_text(record["text"]) for record in records]
        request = encode_request(texts) | {"add_special_tokens": self.add_special_tokens}
        if "pair" in records[0]:
            request["pairs"] = [record["pair"] for record in records]
        if want:
            request["want"] = list(want)
        return request

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Group":
        group = cls(**stored)
        keys = {*_REQUIRED_KEYS[group.op], *(group.want if group.op == "encode" else ())}
        if not all(keys <= record.keys() for record in group.inputs):
            raise KeyError(keys)
        return group

    def to_json(self) -> dict[str, Any]:
        return {key.name: value for key in fields(self) if (value := getattr(self, key.name))}


def encode_request(texts: list[str]) -> dict[str, Any]:
    return {"op": "encode", "texts": texts, "add_special_tokens": False}

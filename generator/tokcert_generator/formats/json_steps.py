"""The steps that a tokenizer.json lists."""

from collections.abc import Iterator
from typing import Any

_SEQUENCE_KEYS = ("normalizers", "pretokenizers", "processors", "decoders")


def json_steps(document: dict[str, Any], section: str) -> Iterator[dict[str, Any]]:
    """The steps in one section of a tokenizer.json, with each Sequence opened."""
    pending = [document.get(section)]
    while pending:
        if step := pending.pop():
            pending += (inner for key in _SEQUENCE_KEYS for inner in step.get(key, []))
            if section == "model" and "type" not in step:
                yield step | {"type": _model_type(step)}
            elif step.get("type", "Sequence") != "Sequence":
                yield step | {"type": str(step["type"])}


def _model_type(model: dict[str, Any]) -> str:
    """Older files leave the type out, and it shows in the other fields."""
    if "merges" in model:
        return "BPE"
    if isinstance(model["vocab"], list):
        return "Unigram"
    return "WordPiece" if "max_input_chars_per_word" in model else "WordLevel"

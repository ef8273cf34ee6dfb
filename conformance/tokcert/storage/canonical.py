"""How generated JSON is spelled, so that equal documents are equal bytes."""

import hashlib
import json
import re
from typing import Any

from tokcert.storage.schemas import FORMAT_VERSION

StoredText = str | list[int]
"""Code points where it holds a lone surrogate."""

_SURROGATE = re.compile("[\ud800-\udfff]")
_LINE_WIDTH = 160
_SPREAD_DEPTH = 4
_encode = json.JSONEncoder(separators=(",", ":")).encode


def stamp(schema: str) -> dict[str, Any]:
    """The keys that open every generated file."""
    return {"schema": f"{schema}.schema.json", "format_version": FORMAT_VERSION}


def dump(document: Any) -> str:
    """ASCII JSON, about one input a line, so that a diff shows what changed."""
    return _spread(document, _SPREAD_DEPTH) + "\n"


def _spread(value: Any, depth: int) -> str:
    flat = _encode(value)
    if depth == 0 or len(flat) < _LINE_WIDTH or not isinstance(value, dict | list):
        return flat
    if isinstance(value, dict):
        entries = (f"{_encode(key)}:{_spread(item, depth - 1)}" for key, item in value.items())
        return "{\n" + ",\n".join(entries) + "\n}"
    if isinstance(value[0], int | str):
        return flat
    return "[\n" + ",\n".join(_spread(item, depth - 1) for item in value) + "\n]"


def sha256(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def digest_of(value: Any) -> str:
    return sha256(_encode(value))


def has_lone_surrogate(text: str) -> bool:
    return _SURROGATE.search(text) is not None


def store_text(text: str) -> StoredText:
    """Strict JSON readers and TOML refuse a lone surrogate, so such text becomes code points."""
    return list(map(ord, text)) if has_lone_surrogate(text) else text


def restore_text(stored: StoredText) -> str:
    return stored if isinstance(stored, str) else "".join(map(chr, stored))

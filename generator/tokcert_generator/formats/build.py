"""From a declaration to a model's files."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from google.protobuf.json_format import ParseError

from tokcert.console.errors import InputError
from tokcert.storage.files import inside, read_bytes
from tokcert.suite.model import Model
from tokcert_generator.formats.components import components
from tokcert_generator.formats.proto import compile_charsmap, model_proto
from tokcert_generator.spec.declarations import REFUSED, Declaration
from tokcert_generator.spec.entries import added_tokens, vocabulary_entries

TINY_FOLDER = "models/tiny"
FILE_NAMES = {
    "vocab_txt": ["vocab.txt"],
    "vocab_merges": ["vocab.json", "merges.txt"],
    "sentencepiece": ["tokenizer.model"],
    "tokenizer_json": ["tokenizer.json"],
}
_JSON_SECTIONS = (
    *("truncation", "padding", "added_tokens", "normalizer"),
    *("pre_tokenizer", "post_processor", "decoder"),
)


def build_model(declaration: Declaration, stock: Sequence[Path]) -> tuple[Model, dict[str, bytes]]:
    """The model, and its files by their paths. Stock files are looked for in each `stock`."""
    table = declaration.table
    stock_paths = [table[key] for key in ("path", "merges_path") if key in table]
    paths = [f"{TINY_FOLDER}/{table['name']}/{name}" for name in FILE_NAMES[table["format"]]]
    if stock_paths and len(stock_paths) != len(paths):
        raise declaration.error("needs `path`, with `merges_path` for vocab_merges alone.")
    if stock_paths and not table.get("edits"):
        paths = [f"models/{path}" for path in stock_paths]
    try:
        options = _options(table, paths)
        contents = [_read_stock(path, stock) for path in stock_paths] or _contents(table)
        for edit in table.get("edits", []):
            which = -1 if edit.get("file") == "merges" else 0
            contents[which] = _edited(contents[which], edit)
    except (ValueError, TypeError, KeyError, RuntimeError, OSError, ParseError) as error:
        raise declaration.error(f"cannot be built: {error}. Correct its keys.") from None
    profile = table.get("profile", "")
    model = Model(
        name=table["name"],
        format=table["format"],
        path=paths[0],
        options=options,
        profile=profile,
        oracle=table.get("oracle", profile.replace("-", "_")) + ".json",
        components=components(table["format"], contents[0], options),
        defect_of=declaration.sibling(table["defect_of"]) if "defect_of" in table else None,
        may_refuse={twin: name for name, twin in table.get("variants", {}).items()}.get(REFUSED),
    )
    return model, dict(zip(paths, contents, strict=True))


def _read_stock(path: str, folders: Sequence[Path]) -> bytes:
    for folder in folders:
        if inside(folder, path).is_file():
            return read_bytes(folder / path)
    raise InputError(f"{folders[0] / path}: is missing. For a stock model: tokcert models fetch")


def _options(table: dict[str, Any], paths: list[str]) -> dict[str, Any]:
    declared = table.get("options", {})
    if table["format"] == "vocab_txt":
        defaults = {
            "lowercase": False,
            "basic_tokenization": True,
            "strip_accents": declared.get("lowercase", False),
            "handle_chinese_chars": True,
            "unk_token": "[UNK]",
            "continuation_prefix": "##",
            "max_chars_per_word": 100,
        }
    elif table["format"] == "vocab_merges":
        defaults = {"merges_path": paths[1], "add_prefix_space": False}
    else:
        defaults = {}
    if stray := declared.keys() - defaults.keys() - ({"added_tokens"} if defaults else set()):
        raise ValueError(f"{table['format']} has no option {min(stray)}")
    if not defaults:
        return {}
    added = added_tokens(declared.get("added_tokens", []), _tokens(table))
    return {**defaults, **declared, "added_tokens": added}


def _tokens(table: dict[str, Any]) -> list[str]:
    model = table.get("json", {}).get("model", {})
    if table["format"] == "vocab_txt":
        prefix = table.get("options", {}).get("continuation_prefix", "##")
    else:
        prefix = model.get("continuing_subword_prefix", "")
    return [token for token, _, _ in vocabulary_entries(table, prefix=_nulled(prefix) or "")]


def _contents(table: dict[str, Any]) -> list[bytes]:
    if table["format"] == "sentencepiece":
        return [model_proto(table)]
    tokens = _tokens(table)
    ids = {token: index for index, token in enumerate(tokens)}
    if table["format"] == "vocab_txt":
        texts = ["".join(f"{token}\n" for token in tokens)]
    elif table["format"] == "vocab_merges":
        merges = "".join(f"{left} {right}\n" for left, right in table.get("merges", []))
        texts = [json.dumps(ids, ensure_ascii=False), f"#version: 0.2\n{merges}"]
    else:
        texts = [json.dumps(_tokenizer_json(table, tokens, ids), ensure_ascii=False) + "\n"]
    return [text.encode() for text in texts]


def _tokenizer_json(table: dict[str, Any], tokens: list[str], ids: dict[str, int]) -> Any:
    declared = _with_charsmap(table.get("json", {}), table)
    model = dict(declared.pop("model", {}))
    is_scored = any(isinstance(entry, list) for entry in table.get("vocab", []))
    model.setdefault("vocab", [e[:2] for e in vocabulary_entries(table)] if is_scored else ids)
    if "merges" in table or model.get("type") == "BPE":
        merges = table.get("merges", [])
        as_strings = table.get("merges_as_strings")
        model.setdefault("merges", list(map(" ".join, merges)) if as_strings else merges)
    added = added_tokens(declared.get("added_tokens", []), tokens)
    document = {"version": "1.0", **dict.fromkeys(_JSON_SECTIONS), **declared}
    return _nulled(document | {"added_tokens": added, "model": model})


def _with_charsmap(value: Any, table: dict[str, Any]) -> Any:
    if isinstance(value, list):
        return [_with_charsmap(item, table) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("type") == "Precompiled" and "precompiled_charsmap" not in value:
        encoded = base64.b64encode(compile_charsmap(table["charsmap"])).decode()
        return value | {"precompiled_charsmap": encoded}
    return {key: _with_charsmap(item, table) for key, item in value.items()}


def _nulled(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _nulled(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_nulled(item) for item in value]
    return None if value == "@null" else value


def _edited(content: bytes, edit: dict[str, Any]) -> bytes:
    if "replace" in edit:
        if edit["replace"].encode() not in content:
            raise ValueError(f"its file has no {edit['replace']!r} to replace")
        old, new = edit["replace"].encode(), edit["with"].encode()
        content = content.replace(old, new, edit.get("count", -1))
    before, after = edit.get("prepend", "").encode(), edit.get("append", "").encode()
    parts = [before, content, after, bytes.fromhex(edit.get("append_hex", ""))]
    return b"".join(parts)[: edit.get("keep_bytes")]

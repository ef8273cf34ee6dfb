"""The copy of a model file that upstream and the adapter both read."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert.storage.files import decode_text, parse_json, read_bytes

# What would hide a text's ids, or make them random.
_TURNED_OFF = (("truncation",), ("padding",), ("model", "dropout"))
_BEFORE_KEY = re.compile(r'\s*[{,]\s*(?=")')
_COLON = re.compile(r"\s*:\s*")
_decode = json.JSONDecoder().raw_decode


def copy_of(path: Path, model_format: str, notes: list[str]) -> bytes:
    """The file's own bytes wherever they will do. Each change is added to `notes`."""
    content = read_bytes(path)
    if not content.strip():
        raise InputError(f"{path}: is empty. Get the file again.")
    if model_format == "sentencepiece":
        return content
    text = decode_text(content, path)
    if text.encode() != content.replace(b"\r\n", b"\n"):
        notes.append(
            f"{path.name} starts with a byte order mark, which upstream does not skip. "
            "The copy that was tested is plain UTF-8."
        )
        content = text.encode()
    if model_format != "tokenizer_json" and path.suffix.lower() != ".json":
        _inspect_lines(text, path, model_format, notes)
    elif model_format == "tokenizer_json":
        document = parse_json(text, path)
        if not isinstance(document, dict) or not isinstance(document.get("model"), dict):
            raise InputError(f'{path}: has no "model", so it is no tokenizer.json. Check the file.')
        content = _turned_off(content.decode(), path, notes).encode()
    return content


def _inspect_lines(text: str, path: Path, model_format: str, notes: list[str]) -> None:
    if "\r" in text.rstrip() and "\n" not in text.rstrip():
        raise InputError(f"{path}: its lines end in CR alone. Save it with LF line ends.")
    for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
        if model_format == "vocab_txt" and not line.strip(" \t"):
            notes.append(f"Line {number:,} of {path.name} is blank. A blank line takes an id.")
            return
        is_merge = line.count(" ") == 1 or line.startswith("#version")
        if model_format == "vocab_merges" and not is_merge:
            raise InputError(
                f"{path}: line {number:,} is not two tokens with one space between them, so "
                "upstream refuses the file. Correct or delete that line."
            )


def _turned_off(text: str, path: Path, notes: list[str]) -> str:
    """Edits the text, since writing the JSON again could respell a score and move a tie."""
    spans = [(span, keys[-1]) for keys in _TURNED_OFF for span in _spans(text, 0, keys)]
    for (start, end), _ in sorted(spans, reverse=True):
        text = f"{text[:start]}null{text[end:]}"
    if spans:
        names = " and ".join(dict.fromkeys(name for _, name in spans))
        notes.append(f"{path.name} sets {names}, turned off in the copy that was tested.")
    return text


def _spans(text: str, at: int, keys: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    """Where the object that starts at `at` has a value under these keys that is set."""
    while before := _BEFORE_KEY.match(text, at):
        key, at = _decode(text, before.end())
        colon = _COLON.match(text, at)
        assert colon
        value, at = _decode(text, colon.end())
        if key == keys[0] and value:
            yield from _spans(text, colon.end(), keys[1:]) if keys[1:] else [(colon.end(), at)]

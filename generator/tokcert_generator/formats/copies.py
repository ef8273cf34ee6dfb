"""The copy of a user's file that upstream and the adapter both read. Each change is noted."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert.storage.files import decode_text, read_bytes

_BEFORE_KEY = re.compile(r'\s*[{,]\s*(?=")')
_COLON = re.compile(r"\s*:\s*")
_decode = json.JSONDecoder().raw_decode


def binary_copy(path: Path) -> bytes:
    content = read_bytes(path)
    if not content.strip():
        raise InputError(f"{path}: is empty. Get the file again.")
    return content


def text_copy(path: Path, notes: list[str]) -> bytes:
    """The file's own bytes, unless they start with a byte order mark."""
    content = binary_copy(path)
    plain = decode_text(content, path).encode()
    if plain == content.replace(b"\r\n", b"\n"):
        return content
    notes.append(
        f"{path.name} starts with a byte order mark, which upstream does not skip. "
        "The copy that was tested is plain UTF-8."
    )
    return plain


def numbered_lines(content: bytes, path: Path) -> Iterator[tuple[int, str]]:
    text = decode_text(content, path)
    if "\r" in text.rstrip() and "\n" not in text.rstrip():
        raise InputError(f"{path}: its lines end in CR alone. Save it with LF line ends.")
    return enumerate(text.removesuffix("\n").split("\n"), 1)


def turned_off(text: str, settings: Sequence[tuple[str, ...]], path: Path, notes: list[str]) -> str:
    """Edits the text, since writing the JSON again could respell a score and move a tie."""
    spans = [(span, keys[-1]) for keys in settings for span in _spans(text, 0, keys)]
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

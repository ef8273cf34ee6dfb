"""Reading files as people save them, and writing files whole or not at all."""

import codecs
import json
import os
import secrets
import shutil
from pathlib import Path
from typing import Any

import tomli

from tokcert.console.errors import InputError

MAX_FILE_BYTES = 256 * 2**20
MAX_NESTING = 100

_DEVICE_FOLDERS = (Path("/dev"), Path("/dev/fd"))
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: Path) -> bytes:
    """The file's bytes, unless it is too large or only a failed download."""
    content = read_any_bytes(path)
    refuse_failed_download(content, path)
    return content


def read_any_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            too_large = os.fstat(stream.fileno()).st_size > MAX_FILE_BYTES
            content = b"" if too_large else stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. Check the path.") from None
    if too_large or len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path}: is over the limit of {MAX_FILE_BYTES >> 20} MB for one file.")
    return content


def refuse_failed_download(content: bytes, path: Path) -> None:
    start = content[:200].removeprefix(codecs.BOM_UTF8).lstrip().lower()
    if start.startswith(b"version https://git-lfs"):
        raise InputError(f"{path}: is a Git LFS pointer, not the file. Run `git lfs pull`.")
    if start.startswith((b"<!doctype html", b"<html")):
        raise InputError(f"{path}: is an HTML page, not the file. Download the raw file again.")


def encoding_of(start: bytes) -> str:
    """The codec that a file's first bytes announce. Without a byte order mark, UTF-8."""
    return next((name for mark, name in _BYTE_ORDER_MARKS if start.startswith(mark)), "utf-8-sig")


def decode_text(content: bytes, place: Path | str) -> str:
    """Text with no byte order mark and LF line ends."""
    encoding = encoding_of(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{place}: line {line} is not valid UTF-8. Save it as UTF-8.") from None
    if "\0" in text[:4]:
        raise InputError(f"{place}: is binary, or UTF-16 with no byte order mark. Use UTF-8.")
    return text.replace("\r\n", "\n")


def read_text(path: Path) -> str:
    text = decode_text(read_bytes(path), path)
    # Beside a line feed, a lone CR may be data. Without one, it is how the file ends its lines.
    return text if "\n" in text else text.replace("\r", "\n")


def parse_toml(text: str, place: Path | str) -> dict[str, Any]:
    try:
        document = tomli.loads(text)
    except ValueError as error:
        way_out = _look_alike(text, error) or "Correct it there."
        raise InputError(f"{place}: is not valid TOML: {error}. {way_out}") from None
    except RecursionError:
        raise too_deep(place) from None
    return document


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), path)


def parse_json(text: str, place: Path | str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        way_out = _look_alike(text, error) or "Correct it there, or get the file again."
        raise InputError(f"{place}: is not valid JSON: {error}. {way_out}") from None
    except RecursionError:
        raise too_deep(place) from None


def _look_alike(text: str, error: ValueError) -> str | None:
    """A no-break space or a curly quote, as pasting leaves them, is hard to see."""
    found = text[getattr(error, "pos", len(text)) :][:1]
    return None if found.isascii() else f"That is U+{ord(found):04X}: type it again in ASCII."


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


def too_deep(place: Path | str) -> InputError:
    return InputError(f"{place}: is nested more than {MAX_NESTING} levels deep. Flatten it.")


def inside(folder: Path, relative: str) -> Path:
    """The path that a stored file names, which may not leave its folder, even by a link."""
    try:
        path = (folder / relative).resolve()
        if path.is_relative_to(folder.resolve()):
            return path
    except (ValueError, OSError, RuntimeError):
        pass
    raise InputError(f"{folder}: the path {relative!r} leaves this folder. Use one inside it.")


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one."""
    data = content.encode("utf-8") if isinstance(content, str) else content
    try:
        if path.exists() and (not path.is_file() or path.parent in _DEVICE_FOLDERS):
            # A pipe or a device must not be replaced, nor the file that /dev/stdout leads to.
            with path.open("ab") as stream:
                stream.write(data)
        else:
            _replace(path.resolve(), data)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}. Check the path.") from None


def add_attribute(folder: Path, line: str) -> None:
    """To the folder's .gitattributes, whose other lines stay."""
    path = folder / ".gitattributes"
    lines = read_text(path).splitlines() if path.exists() else []
    if line not in lines:
        write_atomically(path, "\n".join([*lines, line, ""]))


def _replace(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        draft.write_bytes(data)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

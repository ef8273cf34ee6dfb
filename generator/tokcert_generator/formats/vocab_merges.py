"""GPT-2's vocab.json and merges.txt."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.formats.format import Options
from tokcert.formats.vocab_merges import VOCAB_MERGES
from tokcert.storage.files import read_json, read_text
from tokcert_generator.formats.copies import numbered_lines, text_copy
from tokcert_generator.formats.handler import (
    FormatHandler,
    Table,
)
from tokcert_generator.formats.settings import Settings
from tokcert_generator.spec.entries import added_tokens, declared_tokens

_NAME_PAIRS = (("vocab.json", "merges.txt"), ("encoder.json", "vocab.bpe"))
_VOCAB, _MERGES = 0, 1


class VocabMergesHandler(FormatHandler):
    format = VOCAB_MERGES
    description = "vocab.json with merges.txt"
    profile = "gpt2"

    def build(self, table: Table) -> list[bytes]:
        ids = {token: index for index, token in enumerate(declared_tokens(table))}
        merges = "".join(f"{left} {right}\n" for left, right in table.get("merges", []))
        return [json.dumps(ids, ensure_ascii=False).encode(), f"#version: 0.2\n{merges}".encode()]

    def options(self, table: Table, paths: Sequence[str]) -> dict[str, Any]:
        options = super().options(table, paths)
        options["added_tokens"] = added_tokens(options["added_tokens"], declared_tokens(table))
        return options

    def components(self, content: bytes, options: Options) -> list[str]:
        return ["BPE", "ByteLevel"]

    @property
    def folder_patterns(self) -> Sequence[str]:
        return [*_NAME_PAIRS[1], *(f"*{name}" for name in _NAME_PAIRS[0])]

    def find_in(self, folder: Path) -> list[Path]:
        pairs = ([folder / name for name in names] for names in _NAME_PAIRS)
        return next((paths for paths in pairs if all(map(Path.is_file, paths))), [])

    def merges(self, contents: Sequence[bytes]) -> list[str] | None:
        lines = (line.decode() for line in contents[1].splitlines())
        return [line for line in lines if not line.startswith("#version")]

    def recognise(self, path: Path) -> list[Path]:
        name = path.name.lower()
        if name.endswith(".json") and name != "tokenizer.json" and _is_vocabulary(path):
            return [path, _other_half(path, _VOCAB)]
        has_header = name.endswith(".txt") and read_text(path).startswith("#version")
        if has_header or name.endswith(("merges.txt", ".bpe")):
            return [_other_half(path, _MERGES), path]
        return []

    def copies(self, originals: Sequence[Path], notes: list[str]) -> list[bytes]:
        vocab, merges = (text_copy(path, notes) for path in originals)
        for number, line in numbered_lines(merges, originals[_MERGES]):
            if line.count(" ") != 1 and not line.startswith("#version"):
                raise InputError(
                    f"{originals[_MERGES]}: line {number:,} is not two tokens with one space "
                    "between them, so upstream refuses the file. Correct or delete that line."
                )
        return [vocab, merges]

    def user_options(
        self, originals: Sequence[Path], copies: Sequence[bytes], settings: Settings
    ) -> dict[str, Any]:
        added = settings.added_tokens(_read_ids(originals[_VOCAB]), is_bert=False)
        return settings.byte_level_options() | {"added_tokens": added}


def _is_vocabulary(path: Path) -> bool:
    document = read_json(path)
    if not isinstance(document, dict) or isinstance(document.get("model"), dict):
        return False
    has_usual_name = path.name.lower().endswith(tuple(names[_VOCAB] for names in _NAME_PAIRS))
    return has_usual_name or all(type(value) is int for value in document.values())


def _other_half(path: Path, side: int) -> Path:
    """The other file of a byte-level pair: `x-merges.txt` for `x-vocab.json`."""
    names = [
        path.name.removesuffix(pair[side]) + pair[1 - side]
        for pair in _NAME_PAIRS
        if path.name.endswith(pair[side])
    ] or [_NAME_PAIRS[0][1 - side]]
    if not path.with_name(names[0]).is_file():
        raise InputError(f"{path}: is half of a model. Put its {names[0]} beside it.")
    return path.with_name(names[0])


def _read_ids(path: Path) -> dict[str, int]:
    ids = read_json(path)
    if not isinstance(ids, dict):
        raise InputError(f"{path}: is not a JSON object of tokens. Check the file.")
    for token, value in ids.items():
        if type(value) is not int:
            raise InputError(f"{path}: the id of {token!a} is not a whole number. Correct it.")
    return ids

"""A tiktoken rank file, under any name."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.formats.byte_level import bytes_of
from tokcert.formats.format import Options
from tokcert.formats.tiktoken import TIKTOKEN
from tokcert.storage.canonical import sha256
from tokcert.storage.files import encoding_of
from tokcert.storage.schemas import suggestion
from tokcert.suite.model import Model
from tokcert_generator.formats.copies import text_copy
from tokcert_generator.formats.encodings import BY_SHA256, PATTERNS
from tokcert_generator.formats.handler import FormatHandler, Step, Table
from tokcert_generator.formats.settings import Settings
from tokcert_generator.spec.entries import added_tokens, declared_tokens

_LINE = re.compile(
    r"\s*((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=|=)?)\s+(\d{1,9})\s*"
)
_START = 512
_LINES_TO_RECOGNISE = 3


class TiktokenHandler(FormatHandler):
    format = TIKTOKEN
    description = "rank file"
    profile = "tiktoken"

    def build(self, table: Table) -> list[bytes]:
        tokens = enumerate(declared_tokens(table))
        return [b"".join(b"%s %d\n" % (b64encode(bytes_of(one)), rank) for rank, one in tokens)]

    def options(self, table: Table, paths: Sequence[str]) -> dict[str, Any]:
        options = super().options(table, paths)
        pattern = options["pattern"] or options["encoding"]
        if not pattern:
            raise ValueError("a rank file needs options.pattern or options.encoding")
        options["pattern"] = PATTERNS.get(pattern, pattern)
        options["added_tokens"] = added_tokens(options["added_tokens"], declared_tokens(table))
        return options

    def components(self, content: bytes, options: Options) -> list[str]:
        return ["BPE", "ByteLevel", "Split"]

    def steps(self, model: Model, content: bytes) -> set[Step]:
        return {
            *super().steps(model, content),
            Step("pattern", "Split", (model.options["pattern"],)),
        }

    @property
    def hub_names(self) -> Sequence[str]:
        return ("*.tiktoken", "tiktoken.model")

    @property
    def folder_patterns(self) -> Sequence[str]:
        return ("*.tiktoken", "*.model")

    def find_in(self, folder: Path) -> list[Path]:
        named = sorted(path for glob in self.folder_patterns for path in folder.glob(glob))
        paths = [path for path in named if path.is_file() and self.recognise(path)]
        if len(paths) > 1:
            raise InputError(f"{folder}: holds {paths[0].name} and {paths[1].name}. Give one file.")
        return paths

    def recognise(self, path: Path) -> list[Path]:
        try:
            with path.open("rb") as file:
                start = file.read(_START)
        except OSError:
            start = b""
        text = start.decode(encoding_of(start), "replace")
        lines = list(filter(str.strip, text.splitlines()))[:_LINES_TO_RECOGNISE]
        has_ranks = len(lines) == _LINES_TO_RECOGNISE and all(map(_LINE.fullmatch, lines))
        return [path] if has_ranks or path.suffix.lower() == ".tiktoken" else []

    def copies(self, originals: Sequence[Path], notes: list[str]) -> list[bytes]:
        """Each line as the published files have it, so that a digest knows them however saved."""
        (path,) = originals
        entries = []
        for number, line in enumerate(text_copy(path, notes).splitlines(), 1):
            if parts := _LINE.fullmatch(line.decode()):
                entries.append((parts[1], parts[2]))
            elif line.strip():
                raise InputError(
                    f"{path}: line {number:,} is not base64, a space and a rank. Correct it or, if "
                    "the file was cut short, get it again."
                )
        for rank, count in Counter(int(rank) for _, rank in dict(entries).items()).most_common(1):
            if count > 1:
                raise InputError(f"{path}: {count} tokens have the rank {rank}. Give each its own.")
        return ["".join(f"{token} {rank}\n" for token, rank in entries).encode()]

    def user_options(
        self, originals: Sequence[Path], copies: Sequence[bytes], settings: Settings
    ) -> dict[str, Any]:
        known, given = BY_SHA256.get(sha256(copies[0])), settings.overrides.get("pattern")
        if given is not None and given not in PATTERNS and re.fullmatch(r"[\w-]*", given):
            hint = suggestion(given, PATTERNS) or f" The names are {', '.join(PATTERNS)}."
            raise InputError(f"--pattern {given!r} is no regular expression, nor a name.{hint}")
        if known is None:
            if given is None:
                raise InputError(
                    f"{originals[0]}: is a tiktoken rank file, which does not hold its split "
                    f"pattern. Give it with --pattern, or one of the names {', '.join(PATTERNS)}."
                )
            settings.notes.append("A rank file names no special tokens, so none were tested.")
            return {"pattern": given}
        is_own_pattern = given is None or PATTERNS.get(given, given) == PATTERNS[known.name]
        whose = "its own pattern" if is_own_pattern else "the pattern of the command line"
        settings.notes.append(f"{originals[0].name} is {known.name}, and was tested with {whose}.")
        return {
            "encoding": known.encoding if is_own_pattern else None,
            "pattern": given or known.name,
            "added_tokens": [
                {"id": id, "content": f"<|{name}|>", "special": True}
                for name, id in known.special_ids.items()
            ],
        }

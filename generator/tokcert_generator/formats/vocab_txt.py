"""BERT's vocab.txt."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tokcert.formats.format import Options
from tokcert.formats.vocab_txt import VOCAB_TXT, read_vocabulary
from tokcert.suite.model import Model
from tokcert_generator.formats.copies import numbered_lines, text_copy
from tokcert_generator.formats.handler import (
    FormatHandler,
    Table,
    Variant,
)
from tokcert_generator.formats.settings import Settings
from tokcert_generator.spec.entries import added_tokens, declared_tokens

_LINE_END, _ANY_LINE_END = re.compile("\r?\n"), re.compile("\r\n?|\n")
# Unicode's White_Space, which is what upstream strips. Python counts four more controls.
_TRAILING_SPACE = re.compile(r"[^\S\x1c-\x1f]+\Z")


class VocabTxtHandler(FormatHandler):
    format = VOCAB_TXT
    description = "vocab.txt"
    profile = "bert"

    def build(self, table: Table) -> list[bytes]:
        return ["".join(f"{token}\n" for token in self._tokens(table)).encode()]

    def options(self, table: Table, paths: Sequence[str]) -> dict[str, Any]:
        options = super().options(table, paths)
        if "strip_accents" not in table.get("options", {}):
            options["strip_accents"] = options["lowercase"]
        options["added_tokens"] = added_tokens(options["added_tokens"], self._tokens(table))
        return options

    def _tokens(self, table: Table) -> list[str]:
        options = {**self.format.options, **table.get("options", {})}
        return declared_tokens(table, options["continuation_prefix"])

    def components(self, content: bytes, options: Options) -> list[str]:
        if options["basic_tokenization"]:
            return ["BertNormalizer", "BertPreTokenizer", "WordPiece"]
        if options["lowercase"]:
            return ["Lowercase", "Whitespace", "WordPiece"]
        return ["Whitespace", "WordPiece"]

    def variants(self, model: Model, folder: Path) -> Iterator[Variant]:
        text = (folder / model.path).read_bytes().decode()
        lines, split_at_cr = _lines(text, _LINE_END), _lines(text, _ANY_LINE_END)
        readings = {
            "trailing-whitespace-kept": lines,
            "cr-ends-line": _stripped(split_at_cr),
            # Python's text mode, with only the line end removed, does both.
            "cr-ends-line+trailing-whitespace-kept": split_at_cr,
        }
        seen = [_stripped(lines)]
        for name, tokens in readings.items():
            if tokens not in seen:
                seen.append(tokens)
                yield Variant(name, "tokenizer_json", _as_tokenizer_json(model, folder, tokens))

    def recognise(self, path: Path) -> list[Path]:
        return [path] if path.name.lower().endswith(".txt") else []

    def copies(self, originals: Sequence[Path], notes: list[str]) -> list[bytes]:
        (path,) = originals
        content = text_copy(path, notes)
        for number, line in numbered_lines(content, path):
            if not line.strip(" \t"):
                notes.append(f"Line {number:,} of {path.name} is blank. A blank line takes an id.")
                break
        return [content]

    def user_options(
        self, originals: Sequence[Path], copies: Sequence[bytes], settings: Settings
    ) -> dict[str, Any]:
        options = settings.word_piece_options(originals[0])
        ids = {text: at for at, text in read_vocabulary(copies[0], {}).tokens.items()}
        return options | {"added_tokens": settings.added_tokens(ids, is_bert=True)}


def _lines(text: str, line_end: re.Pattern[str]) -> list[str]:
    lines = line_end.split(text)
    return lines if lines[-1] else lines[:-1]


def _stripped(lines: list[str]) -> list[str]:
    return [_TRAILING_SPACE.sub("", line) if line[-1:].isspace() else line for line in lines]


def _as_tokenizer_json(model: Model, folder: Path, tokens: list[str]) -> bytes:
    """The same pipeline with these tokens, which upstream would not read from any vocab.txt."""
    from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter

    upstream, path = TokenizersAdapter(), str(folder / model.path)
    upstream.load(model=model.name, format=model.format, path=path, options=model.options)
    document = json.loads(upstream.tokenizer.to_str())
    document["model"]["vocab"] = ids = {token: index for index, token in enumerate(tokens)}
    document["added_tokens"] = [
        entry | {"id": ids.get(entry["content"], entry["id"])} for entry in document["added_tokens"]
    ]
    return json.dumps(document).encode()

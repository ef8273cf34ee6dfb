"""BERT's vocab.txt."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokcert.formats.format import Options
from tokcert.formats.vocab_txt import VOCAB_TXT
from tokcert_generator.formats.copies import numbered_lines, text_copy
from tokcert_generator.formats.handler import (
    FormatHandler,
    Table,
)
from tokcert_generator.formats.settings import Settings
from tokcert_generator.spec.entries import added_tokens, declared_tokens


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
        ids = {text: at for at, text in self.format.read_vocabulary(copies[0], {}).tokens.items()}
        return options | {"added_tokens": settings.added_tokens(ids, is_bert=True)}

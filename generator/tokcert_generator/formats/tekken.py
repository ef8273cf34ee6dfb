"""Mistral's tekken.json."""

import json
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

from tokcert.formats.byte_level import bytes_of
from tokcert.formats.format import Options
from tokcert.formats.tekken import TEKKEN
from tokcert.storage.files import parse_json, read_json
from tokcert.suite.model import Model
from tokcert_generator.formats.copies import text_copy
from tokcert_generator.formats.encodings import PATTERNS
from tokcert_generator.formats.handler import FormatHandler, Step, Table
from tokcert_generator.spec.crossing import with_crossing_merges
from tokcert_generator.spec.entries import declared_tokens


class TekkenHandler(FormatHandler):
    format = TEKKEN
    description = "tekken.json"
    profile = "tekken"

    def build(self, table: Table) -> list[bytes]:
        """The 256 bytes come first, as upstream demands. `size` counts the special ids too."""
        declared = map(bytes_of, declared_tokens(with_crossing_merges(table)))
        tokens = dict.fromkeys([*(bytes([byte]) for byte in range(256)), *declared])
        config = {"pattern": PATTERNS["tekken"], "num_vocab_tokens": len(tokens)} | table["config"]
        whole = config["default_num_special_tokens"] + len(tokens)
        document: Table = {"config": config | {"default_vocab_size": table.get("size", whole)}}
        document["vocab"] = [
            {"rank": rank, "token_bytes": b64encode(token).decode(), "token_str": _as_text(token)}
            for rank, token in enumerate(tokens)
        ]
        if "special_tokens" in table:
            document["special_tokens"] = [
                {"rank": rank, "token_str": token, "is_control": True}
                for rank, token in enumerate(table["special_tokens"])
            ]
        return [(json.dumps(document, separators=(",", ":")) + "\n").encode()]

    def components(self, content: bytes, options: Options) -> list[str]:
        return ["BPE", "ByteLevel", "Split"]

    def steps(self, model: Model, content: bytes) -> set[Step]:
        pattern = json.loads(content)["config"]["pattern"]
        return {*super().steps(model, content), Step("pattern", "Split", (pattern,))}

    def recognise(self, path: Path) -> list[Path]:
        name = path.name.lower()
        if not name.endswith(".json") or name == "tokenizer.json":
            return []
        document = read_json(path)
        is_tekken = isinstance(document, dict) and isinstance(document.get("vocab"), list)
        return [path] if is_tekken or name.startswith("tekken") else []

    def copies(self, originals: Sequence[Path], notes: list[str]) -> list[bytes]:
        content = text_copy(originals[0], notes)
        parse_json(content.decode(), originals[0])
        return [content]


def _as_text(token: bytes) -> str | None:
    text = token.decode(errors="replace")
    return text if text.encode() == token else None

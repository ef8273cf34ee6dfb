"""A whole folder. Like a conversion, it gets its answers from an original: its tokenizer.json."""

import json
from collections.abc import Sequence
from pathlib import Path

from tokcert.formats.format import Options
from tokcert.formats.model_folder import MODEL_FOLDER
from tokcert.suite.model import Model
from tokcert_generator.formats.handler import FormatHandler, Table
from tokcert_generator.formats.settings_files import FILES_BESIDE

_OTHER_VOCABULARIES = (
    "vocab.*",
    "merges.txt",
    "*.model",
    "*.model.v*",
    "*.tiktoken",
    "tekken.json",
)


class ModelFolderHandler(FormatHandler):
    format = MODEL_FOLDER
    description = "model folder"
    profile = "folder-{}"
    files_beside = (*FILES_BESIDE, *_OTHER_VOCABULARIES)

    def build(self, table: Table) -> list[bytes]:
        raise ValueError("a model folder needs an `original`")

    def convert(self, table: Table, original: Model, content: bytes) -> list[bytes]:
        document = json.loads(content) | table.get("json", {})
        return [(json.dumps(document, ensure_ascii=False) + "\n").encode()]

    def components(self, content: bytes, options: Options) -> list[str]:
        return []

    @property
    def hub_names(self) -> Sequence[str]:
        return ()

    def find_in(self, folder: Path) -> list[Path]:
        return []

    def recognise(self, path: Path) -> list[Path]:
        return []

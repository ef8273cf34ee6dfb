"""Tiny originals, and copies of them with and without mistakes."""

import json
import shutil

from own_files import tokcert

from tokcert.storage.bundled import bundled
from tokcert.storage.schemas import validate
from tokcert.suite.model import Model
from tokcert_generator.formats.gguf_writing import converted
from tokcert_reference.adapter import ReferenceAdapter

TINY = bundled("oracles") / "models/tiny"


def original(folder, name="json-qwen2"):
    return shutil.copytree(TINY / name, folder / name)


def write_gguf(folder, name="json-qwen2", **metadata):
    metadata = {"pre": "qwen2", "normalizer.nfc": True} | metadata
    table = {"architecture": "qwen2", "size": 400, "metadata": metadata}
    content = (TINY / name / "tokenizer.json").read_bytes()
    path = folder / "my modèle.gguf"
    path.write_bytes(converted(table, Model(name, "tokenizer_json", ""), content))
    return path


def report_of(folder, command, *arguments):
    """The exit code and the JSON report."""
    path = folder / "report.json"
    code = tokcert(command, "--json", path, *arguments)
    report = json.loads(path.read_bytes())
    validate(report, "report", path)
    return code, report


class DropsTabs(ReferenceAdapter):
    def encode(self, *, texts, **request):
        return super().encode(texts=[text.replace("\t", "") for text in texts], **request)


class DecodesInCapitals(ReferenceAdapter):
    def decode(self, **request):
        return [text.upper() for text in super().decode(**request)]

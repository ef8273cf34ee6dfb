"""Choosing the one file of the user's model that a conversion is judged by."""

from dataclasses import replace

from tokcert.formats.gguf import GGUF
from tokcert.formats.sentencepiece import SENTENCEPIECE
from tokcert.formats.tokenizer_json import TOKENIZER_JSON
from tokcert.reports.types import FileInfo
from tokcert.storage.bundled import bundled
from tokcert.storage.canonical import sha256
from tokcert.storage.files import read_bytes
from tokcert.suite.model import Model
from tokcert_generator.converted.file import ConvertedFile
from tokcert_generator.own_model.model import OwnModel


def choose_original(own: OwnModel, copy_format: str, file: ConvertedFile | None) -> Model:
    """In the copy's format, or else in the one that converters start from."""
    order = [copy_format, TOKENIZER_JSON.name]
    algorithm = file.keys.get("model", bytes) if file and file.keys else None
    if copy_format == GGUF.name and algorithm not in (b"gpt2", b"bert"):
        order.insert(0, SENTENCEPIECE.name)
    by_format = {model.format: model for model in own.models.values()}
    return next(by_format[name] for name in [*order, *by_format] if name in by_format)


def file_info(model: Model, own: OwnModel) -> FileInfo:
    is_stock = own.folder == bundled("oracles")
    path = own.folder / model.path if is_stock else own.declarations[model.key].path
    return FileInfo(name=path.name, format=model.format, sha256=sha256(read_bytes(path)))


def narrowed(own: OwnModel, model: Model) -> OwnModel:
    """With that model alone."""
    alone = replace(own, models={model.key: model}, notes=list(own.notes), truncating=None)
    if len(own.models) > 1:
        alone.notes.append(f"Of the model's formats, {model.format} gives the answers.")
    return alone

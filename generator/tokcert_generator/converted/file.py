"""The file that `--converted` names."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert.formats.format import Options
from tokcert.formats.gguf import GGUF
from tokcert.protocol.operations import Message
from tokcert.protocol.paths import spelled
from tokcert.reports.types import FileInfo
from tokcert.storage.canonical import sha256
from tokcert.storage.files import read_bytes
from tokcert.suite.model import Model
from tokcert_generator.converted.entries import Entries
from tokcert_generator.formats.gguf import read_keys
from tokcert_generator.own_model.model import open_model
from tokcert_generator.own_model.source import find_source
from tokcert_reference import ModelError
from tokcert_reference.formats.gguf_keys import Keys


@dataclass(frozen=True)
class ConvertedFile:
    info: FileInfo
    model: Model
    folder: Path
    entries: Entries
    keys: Keys | None = None
    """Of a GGUF."""

    def load_request(self, features: Collection[str]) -> Message:
        model = self.model
        if not self.keys:
            return model.load_request(self.folder, added_tokens="added_tokens" in features)
        # By the user's own path, even through a link: an engine finds a split GGUF's parts by it.
        path = spelled(self.folder / model.path)
        return {"op": "load", "model": model.name, "format": GGUF.name, "path": path, "options": {}}


def format_of(path: Path) -> str:
    if not path.is_file():
        problem = "is not a file" if path.exists() else "there is no such file"
        raise InputError(f"--converted {path}: {problem}. Give the converted file itself.")
    return next(iter(find_source(str(path)).files))


@contextmanager
def open_converted(path: Path, overrides: Options) -> Iterator[ConvertedFile]:
    if format_of(path) == GGUF.name:
        yield _gguf(path.absolute())
        return
    with open_model(str(path), overrides) as own:
        model = next(iter(own.models.values()))
        info = FileInfo(name=path.name, format=model.format, sha256=sha256(read_bytes(path)))
        yield ConvertedFile(info, model, own.folder, Entries.of_model(model, own))


def _gguf(path: Path) -> ConvertedFile:
    """It stays where it is, and only its metadata is read."""
    keys, digest = read_keys(path)
    try:
        entries = Entries.of_gguf(keys)
    except ModelError as error:
        raise InputError(
            f"{path}: holds no usable vocabulary: {error}. Of a split model, give the first file."
        ) from None
    info = FileInfo(name=path.name, format=GGUF.name, sha256=digest)
    return ConvertedFile(info, Model(path.stem, GGUF.name, path.name), path.parent, entries, keys)

"""A GGUF file. It is never a model by itself: an original gives its answers."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, cast

from tokcert.console.errors import InputError
from tokcert.formats.format import DECODING, Format, Options
from tokcert.formats.gguf import GGUF
from tokcert.formats.sentencepiece import SENTENCEPIECE
from tokcert.storage.files import MAX_FILE_BYTES, refuse_failed_download
from tokcert.suite.model import Model
from tokcert_generator.authorities.authority import GGUF_WRITER
from tokcert_generator.formats.handler import FormatHandler, Table
from tokcert_reference import LoadLimits, ModelError, UnsupportedError
from tokcert_reference.formats import gguf_file
from tokcert_reference.formats.gguf_keys import PREFIX, Keys

NEEDS_ITS_ORIGINAL = (
    "A GGUF is a converted copy, so the right answers are those of the model that it came from. "
    "Give that as --model (a Hugging Face id, a folder or a file), and the GGUF as --converted."
)
_LIMITS = LoadLimits(max_file_bytes=MAX_FILE_BYTES)
_START = 512


class GgufHandler(FormatHandler):
    format = GGUF
    description = "GGUF"
    profile = "gguf-{}"

    def build(self, table: Table) -> list[bytes]:
        raise ValueError("a GGUF needs an `original`")

    def convert(self, table: Table, original: Model, content: bytes) -> list[bytes]:
        GGUF_WRITER.require()
        from tokcert_generator.formats import gguf_writing

        return [gguf_writing.converted(table, original, content)]

    def lost_features(self, path: Path, original: Format) -> set[str]:
        return lost_features(read_keys(path)[0], original)

    def components(self, content: bytes, options: Options) -> list[str]:
        return []

    @property
    def hub_names(self) -> Sequence[str]:
        return ()

    def find_in(self, folder: Path) -> list[Path]:
        return []

    def recognise(self, path: Path) -> list[Path]:
        try:
            is_gguf = _start_of(path).startswith(gguf_file.MAGIC)
        except OSError:
            is_gguf = False
        return [path] if is_gguf or path.suffix.lower() == ".gguf" else []

    def copies(self, originals: Sequence[Path], notes: list[str]) -> list[bytes]:
        raise InputError(f"{originals[0]}: {NEEDS_ITS_ORIGINAL}")


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_START)


class _Digesting:
    """A file that digests what is read from it."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self.digest = file, hashlib.sha256()

    def read(self, size: int) -> bytes:
        data = self._file.read(size)
        self.digest.update(data)
        return data


def read_keys(path: Path) -> tuple[Keys, str]:
    """The metadata, and the SHA-256 of the file up to its end. Nothing after it is read."""
    try:
        refuse_failed_download(_start_of(path), path)
        with path.open("rb") as file:
            source = _Digesting(file)
            metadata = gguf_file.read_metadata(cast(BinaryIO, source), _LIMITS)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. Check the path.") from None
    except UnsupportedError:
        raise InputError(
            f"{path}: is a big-endian GGUF, which tokcert does not read. Check the little-endian "
            "file, or make one from a copy with: gguf-convert-endian COPY little"
        ) from None
    except ModelError as error:
        raise InputError(f"{path}: cannot be read as a GGUF: {error}. Get it again.") from None
    return Keys(metadata, _LIMITS), source.digest.hexdigest()


def lost_features(keys: Keys, original: Format) -> set[str]:
    """Those for which the file has a setting that its original has not."""

    def value(name: str, default: object) -> object:
        return keys.metadata.get(PREFIX + name, default)

    lost: set[str] = set()
    adds = value("model", None), value("add_bos_token", True), value("add_eos_token", False)
    if original is SENTENCEPIECE and adds != (b"llama", True, False):
        lost.add(GGUF.special_tokens_feature)
    if value("clean_spaces", False) and value("model", None) != b"bert":
        lost.update(DECODING)
    return lost

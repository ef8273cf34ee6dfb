"""A corpus's bytes as a stream of text."""

import gzip
import io
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.storage.files import encoding_of, refuse_failed_download

_GZIP = b"\x1f\x8b"
_PACKED = {
    b"\x28\xb5\x2f\xfd": "Zstandard",
    b"\xfd7zXZ": "xz",
    b"BZh91AY": "bzip2",
    b"PK\x03\x04": "zip",
    b"PAR1": "Parquet",
}
_START = 1024


def decoded(stream: Any, path: Path) -> tuple[io.TextIOWrapper, str]:
    """The text, none of it read yet, and how it starts."""
    if stream.peek(2).startswith(_GZIP):
        stream = gzip.GzipFile(fileobj=stream)
    start = stream.peek(_START)[:_START]
    refuse_failed_download(start, path)
    for mark, kind in _PACKED.items():
        if start.startswith(mark):
            raise InputError(
                f"{path}: is a {kind} file. Give text, JSON, CSV or TSV, plain or gzipped."
            )
    encoding = encoding_of(start)
    is_utf8 = encoding.startswith("utf-8")
    if is_utf8 and b"\0" in start[:4]:
        raise InputError(f"{path}: is binary, or UTF-16 with no byte order mark. Use UTF-8.")
    # What does not decode becomes a lone surrogate, and so costs its own document alone.
    text = io.TextIOWrapper(stream, encoding, "surrogateescape" if is_utf8 else "surrogatepass")
    return text, start.decode(encoding, "ignore")

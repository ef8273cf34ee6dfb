"""Naming a file to an adapter, which takes a path as Unicode text."""

import os
import tempfile
from functools import cache
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert.storage.canonical import has_lone_surrogate, sha256


def spelled(path: Path) -> str:
    """A link stands in for a path whose bytes the locale cannot read as text."""
    if not has_lone_surrogate(str(path)):
        return str(path)
    link = Path(_links().name, sha256(os.fsencode(path.parent)), path.name)
    if has_lone_surrogate(str(link)):
        raise InputError(f"{path}: its name is not text in this locale. Use a UTF-8 locale.")
    try:
        link.parent.symlink_to(path.parent)
    except FileExistsError:
        pass
    except OSError as error:
        raise InputError(f"{link.parent}: cannot be written: {error.strerror}.") from None
    return str(link)


@cache
def _links() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="tokcert-")

"""The upstream versions that oracles come from."""

import re
from functools import cache
from importlib import metadata

from tokcert.console.errors import InputError

LIBRARIES = ("sentencepiece", "tokenizers")
_INSTALL = "Install the pinned libraries with: pip install 'tokcert[generate]'"


def authority(model_format: str) -> str:
    """The library that defines a format."""
    return "sentencepiece" if model_format == "sentencepiece" else "tokenizers"


@cache
def pinned_version(library: str) -> str:
    """The pin has one home: the `generate` extra in pyproject.toml."""
    requirements = "\n".join(metadata.requires("tokcert") or [])
    return str(re.findall(rf"^{library}==([\w.]+)", requirements, re.MULTILINE)[0])


def require_pinned_upstream() -> None:
    for library in (*LIBRARIES, "protobuf"):
        try:
            installed = metadata.version(library)
        except metadata.PackageNotFoundError:
            raise InputError(f"This needs {library}, which is missing. {_INSTALL}") from None
        if library in LIBRARIES and installed != pinned_version(library):
            raise InputError(
                f"{library} {installed} is installed, but answers come from {library} "
                f"{pinned_version(library)}. {_INSTALL}"
            )

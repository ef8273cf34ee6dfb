"""Digests of the code that computes answers, so that answers are redone when it changes.

The code of a module is its file, the files of all that it imports from this project, and the data
files beside them. Imports are read from the source, wherever in a file they stand.
"""

import ast
import importlib.util
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tokcert.storage.canonical import digest_of, sha256

_PACKAGES = ("tokcert", "tokcert_generator", "tokcert_reference")
# Their modules are also loaded by name, so whoever imports one of them counts them all.
_COUNTED_WHOLE = ("tokcert_reference", "tokcert_generator.authorities")
_LENGTH = 16


def short_digest(value: object) -> str:
    return digest_of(value)[:_LENGTH]


def code_digest(*modules: str) -> str:
    files = code_files(*modules)
    return short_digest([[name, _file_digest(files[name])] for name in sorted(files)])


def code_files(*modules: str) -> dict[str, Path]:
    """By a name that is the same in a checkout and in an installed package."""
    files: dict[str, Path] = {}
    pending, seen = list(modules), set()
    while pending:
        module = pending.pop()
        if module in seen or not (source := _source_of(module)):
            continue
        seen.add(module)
        files[module] = source
        pending += [module.rpartition(".")[0], *_imports_of(module, source)]
        if source.name == "__init__.py":
            files |= {f"{module}/{path.name}": path for path in _data_files(source.parent)}
        if module in _COUNTED_WHOLE:
            pending += _modules_under(module, source.parent)
    return files


@cache
def _source_of(module: str) -> Path | None:
    """None for another project's module, or for a name within a module."""
    package, *parts = module.split(".")
    spec = importlib.util.find_spec(package) if package in _PACKAGES else None
    if spec is None or spec.origin is None:
        return None
    path = Path(spec.origin).parent.joinpath(*parts)
    for source in (path / "__init__.py", path.with_suffix(".py")):
        # Some file systems ignore case, and would take the class `Suite` for suite.py.
        if source.is_file() and (path.name in _stems_in(path.parent)):
            return source
    return None


@cache
def _stems_in(folder: Path) -> set[str]:
    return {path.stem for path in folder.iterdir()}


@cache
def _imports_of(module: str, source: Path) -> list[str]:
    package = module if source.name == "__init__.py" else module.rpartition(".")[0]
    names = []
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            origin = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names += [origin, *(f"{origin}.{alias.name}" for alias in node.names)]
    return names


def _modules_under(package: str, folder: Path) -> Iterator[str]:
    for path in folder.rglob("*.py"):
        yield ".".join([package, *path.relative_to(folder).with_suffix("").parts]).removesuffix(
            ".__init__"
        )


def _data_files(folder: Path) -> Iterator[Path]:
    """Hidden files and backups are an editor's or the system's."""
    for path in folder.iterdir():
        is_litter = path.name.startswith(".") or path.name.endswith(("~", ".orig", ".rej"))
        if path.is_file() and path.suffix != ".py" and not is_litter:
            yield path


@cache
def _file_digest(path: Path) -> str:
    content = path.read_bytes()
    is_binary = b"\0" in content
    return sha256(content if is_binary else content.replace(b"\r\n", b"\n"))

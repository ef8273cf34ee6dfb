"""Putting a finished set of oracles in place, or comparing it with the one that is there."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.storage.files import read_json
from tokcert.suite.suite import MANIFEST
from tokcert_generator.formats.build import CONVERTED_FOLDER, TINY_FOLDER
from tokcert_generator.recording.generated_from import GENERATED_FROM


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """An empty folder that takes the place of `out` if the block ends well."""
    out = out.resolve()
    generated = _generated_files(out)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=f".{out.name}-", dir=out.parent)
    except OSError as error:
        raise InputError(f"{out}: cannot be written: {error.strerror}. Check the path.") from None
    with scratch:
        new, old = Path(scratch.name, "new"), Path(scratch.name, "old")
        new.mkdir()
        yield new
        for name in _files(out) - generated - _files(new):
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(out / name, new / name, follow_symlinks=False)
        try:
            if out.exists():
                out.rename(old)
            new.rename(out)
        finally:
            if old.exists() and not out.exists():
                old.rename(out)


def _generated_files(out: Path) -> set[str]:
    """What an earlier run wrote. Anything else in the folder is kept, stock models included."""
    if Path.cwd().is_relative_to(out) or out.is_file():
        raise InputError(f"{out}: cannot be replaced. Give --out a folder of its own.")
    if not (out / MANIFEST).exists():
        if any(not name.startswith("models/") for name in _files(out)):
            raise InputError(f"{out}: holds other files than oracles. Give --out a new folder.")
        return set()
    manifest = read_json(out / MANIFEST)
    if not isinstance(manifest, dict) or manifest.get("schema") != "manifest.schema.json":
        raise InputError(f"{out / MANIFEST}: is not tokcert's. Give --out a new folder.")
    files = manifest.get("files", ())
    built = (TINY_FOLDER, CONVERTED_FOLDER)
    names = {name for name in files if name.startswith(built) or "models/" not in name}
    return names | {GENERATED_FROM}


def _files(folder: Path) -> set[str]:
    return {
        Path(parent, name).relative_to(folder).as_posix()
        for parent, folders, names in os.walk(folder)
        for name in (*names, *(one for one in folders if Path(parent, one).is_symlink()))
    }


def differences(fresh: Path, stored: Path) -> list[str]:
    """Each file that differs, with the cases in which it does. Digests of inputs do not count."""
    lines = [
        f"{name}: is no longer generated"
        for name in _generated_files(stored.resolve()) - _files(fresh)
    ]
    for name in _files(fresh) - {GENERATED_FROM}:
        if not (stored / name).is_file():
            lines.append(f"{name}: is missing")
        elif not _is_same(fresh / name, stored / name):
            is_oracle = "/" not in name and name != MANIFEST
            cases = _differing_cases(fresh / name, stored / name) if is_oracle else []
            lines += [f"{name}: {case} differs" for case in cases] or [f"{name}: differs"]
    return sorted(lines)


def _is_same(fresh: Path, stored: Path) -> bool:
    content = stored.read_bytes()
    return fresh.read_bytes() in (content, content.replace(b"\r\n", b"\n"))


def _differing_cases(fresh: Path, stored: Path) -> list[str]:
    def groups(path: Path) -> dict[str, list[Any]]:
        by_case: dict[str, list[Any]] = {}
        for group in read_json(path)["groups"]:
            by_case.setdefault(f"{group['case']} on {group['model']}", []).append(group)
        return by_case

    try:
        new, old = groups(fresh), groups(stored)
    except (InputError, KeyError, TypeError):
        return []
    return [case for case in new.keys() | old.keys() if new.get(case) != old.get(case)]

"""Copying whole profiles out of a suite, for a project with a test runner of its own."""

import tempfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.storage.bundled import bundled
from tokcert.storage.canonical import dump
from tokcert.storage.files import inside, read_bytes, write_atomically
from tokcert.suite.model import family_of
from tokcert.suite.suite import MANIFEST, UNICODE, Suite

_NOTICES = ("LICENSE", "THIRD-PARTY-NOTICES.md")
_SCHEMAS = ("manifest", "oracle", "sweep", "bulk", "unicode")
_GIT_ATTRIBUTES = b"# These files are checked by digest, and some hold a CR on purpose.\n* -text\n"


def export(suite: Suite, families: set[str], folder: Path) -> list[str]:
    """Returns the profiles written. Each family brings its `-options` and `-robustness`."""
    _refuse_occupied(folder)
    manifest = exported_manifest(suite, families)
    try:
        target = folder.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".tokcert-", dir=_nearest(target)) as scratch:
            draft = Path(scratch, "export")
            for name, content in _files(suite, manifest):
                write_atomically(inside(draft, name), content)
            _move(draft, target)
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be written: {error.strerror}. Check the path."
        ) from None
    return list(manifest["profiles"])


def _refuse_occupied(folder: Path) -> None:
    try:
        is_occupied = any(folder.iterdir())
    except FileNotFoundError:
        is_occupied = False
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be used: {error.strerror}. Give a new folder."
        ) from None
    if is_occupied:
        raise InputError(f"{folder}: is not empty. Give a new folder, or delete this one first.")


def _nearest(folder: Path) -> Path:
    return folder if folder.exists() else folder.parent


def _move(draft: Path, target: Path) -> None:
    """An empty folder is filled, not replaced: it may be a mount, or where the user stands."""
    if target.exists():
        for child in sorted(draft.iterdir(), key=lambda child: child.name == MANIFEST):
            child.rename(target / child.name)
    else:
        draft.rename(target)


def exported_manifest(suite: Suite, families: set[str]) -> dict[str, Any]:
    """A stock model's oracle holds its robustness inputs too, so a family is not split."""
    models = [model for model in suite.models.values() if family_of(model.profile) in families]
    keys = {model.key for model in models}
    keys |= {model.defect_of for model in models if model.defect_of}
    names = {UNICODE}
    for model in (suite.models[key] for key in keys):
        names |= {model.oracle, *model.files, *(group.answers for group in suite.groups(model))}
    cases = {
        name: case | {"models": shared}
        for name, case in suite.cases.items()
        if (shared := [key for key in case["models"] if key in keys])
    }
    whole = suite.manifest
    return dict(whole) | {
        "profiles": [name for name in whole["profiles"] if family_of(name) in families],
        "cases": cases,
        "models": {key: model for key, model in whole["models"].items() if key in keys},
        "files": {name: digest for name, digest in whole["files"].items() if name in names},
    }


def _files(suite: Suite, manifest: dict[str, Any]) -> Iterator[tuple[str, str | bytes]]:
    owners = {
        name: suite.models[key] for key in manifest["models"] for name in suite.models[key].files
    }
    for name in manifest["files"]:
        if name in owners:
            yield name, inside(suite.model_folder(owners[name]), name).read_bytes()
        else:
            # Reading it through the suite checks its digest.
            yield name, suite.read(name, "oracle", dump)
    for name in (f"schemas/{schema}.schema.json" for schema in _SCHEMAS):
        yield name, read_bytes(bundled("spec") / name)
    for name in _NOTICES:
        yield name, _notice(name)
    yield ".gitattributes", _GIT_ATTRIBUTES
    yield MANIFEST, dump(manifest)


def _notice(name: str) -> str | bytes:
    """At the top of a checkout, or in an installed wheel's metadata."""
    path = bundled("spec").parent / name
    installed = (
        None if path.exists() else metadata.distribution("tokcert").read_text(f"licenses/{name}")
    )
    return installed or read_bytes(path)

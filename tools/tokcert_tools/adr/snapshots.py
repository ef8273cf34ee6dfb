"""The ADR files of a repository: in every commit, in the staged changes and on disk."""

import os
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from tokcert.console.errors import InputError
from tokcert.storage.canonical import sha256
from tokcert.storage.files import decode_text, read_bytes
from tokcert_generator.spec.adrs import is_adr_name, parse_adr
from tokcert_tools.adr.git import Repository

STAGED = "the staged changes"
ON_DISK = "the working tree"


@dataclass(frozen=True)
class Version:
    """One text of one ADR file, whichever folder it is in."""

    name: str
    digest: str
    status: str | None

    @property
    def number(self) -> str:
        return self.name[:4]


@dataclass(frozen=True)
class Snapshot:
    parents: list[str]
    files: dict[PurePosixPath, Version]


def read_snapshots(
    repository: Repository, home: PurePosixPath, base: str | None
) -> dict[str, Snapshot]:
    """By commit, parents first, and then STAGED and ON_DISK. `base` adds its own history."""
    heads = repository.heads()
    ancestry = repository.ancestry([*heads, base] if base else heads)
    changes: dict[str, dict[str, str | None]] = {}
    for commit, path, blob in repository.changes(ancestry):
        if _is_adr(path):
            changes.setdefault(commit, {})[path] = blob
    staged = repository.staged()
    if staged is not None:
        changes[STAGED] = {path: blob for path, blob in staged.items() if _is_adr(path)}
    contents = repository.contents(
        blob for change in changes.values() for blob in change.values() if blob
    )

    def apply(files: dict[PurePosixPath, Version], step: str) -> dict[PurePosixPath, Version]:
        if step in changes:
            files = dict(files)
            for name, blob in changes[step].items():
                path = PurePosixPath(name)
                files.pop(path, None)
                if blob:
                    files[path] = _version(path.name, contents[blob])
        return files

    snapshots: dict[str, Snapshot] = {}
    for commit, parents in ancestry.items():
        inherited = snapshots[parents[0]].files if parents else {}
        snapshots[commit] = Snapshot(parents, apply(inherited, commit))
    if staged is not None:
        snapshots[STAGED] = Snapshot(heads, apply({}, STAGED))
    folders = {PurePosixPath(path).parent for change in changes.values() for path in change}
    snapshots[ON_DISK] = Snapshot(heads, _on_disk(repository.root, folders | {home}))
    return snapshots


def homes_of(home: PurePosixPath, snapshots: dict[str, Snapshot]) -> set[PurePosixPath]:
    """The ADR folder, and those that it was moved from. Other specs in the repository stay out.

    A folder was moved here if an accepted ADR left it, and either that very text is known here
    or an ADR of that number arrived in the same step.
    """
    known_in: dict[Version, set[PurePosixPath]] = {}
    departures = []
    for snapshot in snapshots.values():
        before = snapshots[snapshot.parents[0]].files if snapshot.parents else {}
        if before is snapshot.files:
            continue
        for path, version in snapshot.files.items():
            known_in.setdefault(version, set()).add(path.parent)
        arrived = snapshot.files.keys() - before.keys()
        for path in before.keys() - snapshot.files.keys():
            if (version := before[path]).status == "accepted":
                targets = {new.parent for new in arrived if new.name.startswith(version.number)}
                departures.append((path.parent, version, targets))
    homes = {home}
    while earlier := {
        source
        for source, version, targets in departures
        if source not in homes and homes & (targets | known_in[version])
    }:
        homes |= earlier
    return homes


def _is_adr(path: str) -> bool:
    name = PurePosixPath(path).name
    return is_adr_name(name) and name[:4].isdigit()


def _on_disk(root: Path, folders: set[PurePosixPath]) -> dict[PurePosixPath, Version]:
    """As in git, a link is neither the file nor the folder that it points to."""
    return {
        folder / path.name: _version(path.name, read_bytes(path))
        for folder in folders
        if Path(os.path.realpath(root / folder)) == root / folder
        for path in (root / folder).glob("*")
        if _is_adr(path.name) and path.is_file() and not path.is_symlink()
    }


@cache
def _version(name: str, content: bytes) -> Version:
    """Encoding and line ends are no edit. A file that is no valid ADR has no status."""
    try:
        text = decode_text(content, name).rstrip("\n")
        content = text.encode()
        status = parse_adr(text, Path(name)).status
    except InputError:
        status = None
    # macOS may spell an accented name one way on disk and another in git.
    return Version(unicodedata.normalize("NFC", name), sha256(content), status)

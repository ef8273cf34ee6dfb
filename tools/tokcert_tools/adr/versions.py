"""One text of one ADR, and which changes to it are allowed."""

import os
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath

from tokcert.console.errors import InputError
from tokcert.storage.files import decode_text, read_bytes
from tokcert_generator.spec.adrs import number_in, parse_adr
from tokcert_generator.spec.plain_adrs import RANKS
from tokcert_tools.adr.git import Files, Repository

Homes = Collection[PurePosixPath]
"""Folders, from the repository's root."""


@dataclass(frozen=True)
class Version:
    name: str
    text: str
    status: str | None = field(compare=False)
    """None if the file is no valid ADR."""
    fixed_text: str = field(compare=False)
    later_links: frozenset[tuple[str, int]] = field(compare=False)

    @property
    def number(self) -> str:
        return number_in(self.name) or ""

    @property
    def rank(self) -> int:
        """0 until it is accepted."""
        return RANKS.get(self.status or "", 0)


Snapshot = dict[str, Version]
"""By file name."""


def forbidden_change(old: Version, new: Version) -> str | None:
    """Worded to follow "is"."""
    if new.status and new.rank < old.rank:
        return f"set back to {new.status}"
    is_kept = new.status and new.fixed_text == old.fixed_text and new.later_links >= old.later_links
    return None if is_kept else "edited"


def is_renumbered(old: Version, new: Version) -> bool:
    """Whether the two differ in their own numbers alone."""
    numbers = {one.number.lstrip("0") for one in (old, new)}
    either = re.compile(rf"(?<!\d)0*(?:{'|'.join(map(re.escape, numbers))})(?!\d)")
    is_same = either.sub("", old.fixed_text) == either.sub("", new.fixed_text)
    return len(numbers) == 2 and is_same and new.rank >= old.rank


def is_adr_in(homes: Homes, path: PurePosixPath) -> bool:
    return path.parent in homes and number_in(path.name) is not None


def versions_of(
    repository: Repository, files: Files, homes: Homes
) -> Mapping[PurePosixPath, Version]:
    blobs = {path: blob for path, blob in files.items() if is_adr_in(homes, path)}
    contents = repository.contents(blobs.values())
    return {path: version_of(path.name, contents[blob]) for path, blob in blobs.items()}


def snapshot_of(repository: Repository, files: Files, homes: Homes) -> Snapshot:
    """Of two files with one name, that in the first of `homes` counts."""
    versions = versions_of(repository, files, homes)
    order = list(homes)
    paths = sorted(versions, key=lambda path: -order.index(path.parent))
    return {versions[path].name: versions[path] for path in paths}


def on_disk(folder: Path) -> Snapshot:
    """As in git, a link is not the file that it points to."""
    paths = (path for path in folder.glob("*") if number_in(path.name))
    files = (path for path in paths if os.path.isfile(path) and not path.is_symlink())  # noqa: PTH113
    return {one.name: one for one in (version_of(path.name, read_bytes(path)) for path in files)}


@cache
def version_of(name: str, content: bytes) -> Version:
    """Encoding and line ends are no edit."""
    # macOS may spell an accented name one way on disk and another in git.
    name = unicodedata.normalize("NFC", name)
    try:
        text = decode_text(content, name).replace("\r", "\n").rstrip("\n")
    except InputError:
        text = content.decode(errors="backslashreplace")
        return Version(name, text, None, text, frozenset())
    try:
        adr = parse_adr(text, Path(name))
    except InputError:
        return Version(name, text, None, text, frozenset())
    if adr.plain is None:
        return Version(name, text, adr.status, text, frozenset())
    later = frozenset(link for link in adr.plain.links if link[0].endswith(" by"))
    return Version(name, text, adr.status, adr.plain.fixed_text, later)

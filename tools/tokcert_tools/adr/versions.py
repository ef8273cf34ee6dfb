"""One text of one ADR, and which changes to it are allowed."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath

from tokcert.console.errors import InputError
from tokcert.storage.files import decode_text, read_bytes
from tokcert_generator.spec.adrs import number_in, parse_adr
from tokcert_generator.spec.statuses import RANKS, Rank
from tokcert_tools.adr.git import Files, Repository
from tokcert_tools.adr.records import Homes, records_in


@dataclass(frozen=True)
class Version:
    name: str
    """Its path from the folder."""
    text: str
    status: str | None = field(compare=False)
    """None if the file cannot be read, which fails the check until it is mended."""
    rank: Rank = field(compare=False)
    fixed_text: str = field(compare=False)
    later_links: frozenset[tuple[str, str]] = field(compare=False, default=frozenset())
    dates: tuple[str, ...] = field(compare=False, default=())

    @property
    def number(self) -> str:
        """Empty if it has none."""
        return number_in(PurePosixPath(self.name).name) or ""


Snapshot = dict[str, Version]
"""By name."""


def forbidden_change(old: Version, new: Version) -> str | None:
    """Worded to follow "is"."""
    is_same_text = new.status and new.fixed_text == old.fixed_text
    if new.status in RANKS and new.rank < old.rank:
        return f"set back to {new.status}"
    is_same_status = (new.status, new.later_links) == (old.status, old.later_links)
    # A status that is not known may be anything, so nothing moves to one.
    has_moved_on = new.rank >= old.rank and (new.status in RANKS or new.status == old.status)
    if is_same_text and has_moved_on and new.later_links >= old.later_links:
        return "edited" if is_same_status and new.dates != old.dates else None
    return "edited"


def is_renumbered(old: Version, new: Version) -> bool:
    """Whether the two differ in their own numbers alone."""
    if not (old.number and new.number):
        return False
    numbers = {one.number.lstrip("0") for one in (old, new)}
    either = re.compile(rf"(?<!\d)0*(?:{'|'.join(map(re.escape, numbers))})(?!\d)")
    is_same = either.sub("", old.fixed_text) == either.sub("", new.fixed_text)
    return len(numbers) == 2 and is_same and new.rank >= old.rank


def versions_of(
    repository: Repository, files: Files, homes: Homes
) -> Mapping[PurePosixPath, Version]:
    """Of two files with one name, that in the first of the homes comes last."""
    places = {path: place for path in files if (place := homes.locate(path))}
    contents = repository.contents(files[path] for path in places)
    paths = sorted(places, key=lambda path: -places[path][0])
    return {path: version_of(places[path][1], contents[files[path]]) for path in paths}


def snapshot_of(repository: Repository, files: Files, homes: Homes) -> Snapshot:
    return {one.name: one for one in versions_of(repository, files, homes).values()}


def snapshot_at(commit: str, repository: Repository, homes: Homes) -> Snapshot:
    return snapshot_of(repository, repository.files(commit, homes.folders), homes)


def on_disk(folder: Path) -> Snapshot:
    """As in git, a link is not the file that it points to."""
    paths = {name: folder / name for name in records_in(folder)}
    names = (name for name, path in paths.items() if path.is_file() and not path.is_symlink())
    return {one.name: one for one in (version_of(name, read_bytes(paths[name])) for name in names)}


@cache
def version_of(name: str, content: bytes) -> Version:
    """Encoding and line ends are no edit."""
    # macOS may spell an accented name one way on disk and another in git.
    name = unicodedata.normalize("NFC", name)
    try:
        text = decode_text(content, name).replace("\r", "\n").rstrip("\n")
    except InputError:
        text = content.decode(errors="backslashreplace")
        return Version(name, text, None, Rank.DRAFT, text)
    try:
        adr = parse_adr(text, Path(name))
    except InputError:
        return Version(name, text, None, Rank.DRAFT, text)
    if (plain := adr.plain) is None:
        return Version(name, text, adr.status, RANKS[adr.status], text)
    later = frozenset(link for link in plain.links if link[0].endswith(" by"))
    return Version(name, text, plain.status, plain.rank, plain.fixed_text, later, plain.dates)

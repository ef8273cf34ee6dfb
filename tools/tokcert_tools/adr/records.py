"""Which files under a folder are decision records, and why each of the others is not."""

import os
import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from tokcert_generator.spec.adrs import DOCUMENTS, number_in

_ABOUT_THE_FOLDER = ("readme", "index", "_index", "toc", "summary", "license", "contributing")
_TEMPLATE = re.compile(
    r"(?i)(?:\D*[-_ ])?templates?(?:[-_ .]\D*)?|(?:adr)?[-_ ]?\d+[-_ ]*(?:adr[-_ ])?template"
)


@cache
def why_passed_over(name: str) -> str | None:
    """`name` is a path from the folder. Worded to follow "it"."""
    path = PurePosixPath(name)
    if any(part.startswith(".") for part in path.parts):
        return "is hidden"
    if path.suffix.lower() not in DOCUMENTS:
        return "is no Markdown, AsciiDoc, reStructuredText, Org or .txt file"
    if _TEMPLATE.fullmatch(path.stem) or path.parent.name.lower() in ("template", "templates"):
        return "is a template"
    # A record may have a folder to itself.
    if path.stem.lower() in _ABOUT_THE_FOLDER and not number_in(f"{path.parent.name}.md"):
        return "is about the folder"
    return None


def files_under(folder: Path) -> Iterator[str]:
    """Links too, which are not followed. Git's own folder is left out."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - {".git"})
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for name in sorted([*names, *links]):
            yield Path(parent, name).relative_to(folder).as_posix()


def records_in(folder: Path) -> list[str]:
    return [name for name in files_under(folder) if not why_passed_over(name)]


@dataclass(frozen=True)
class Homes:
    """Where the records are and have been, from the repository's root."""

    present: Sequence[PurePosixPath]
    """The folder's real path comes first."""
    former: Sequence[PurePosixPath]
    names_now: Set[str]

    @property
    def folders(self) -> list[PurePosixPath]:
        return [*self.present, *self.former]

    def locate(self, path: PurePosixPath) -> tuple[int, str] | None:
        """The place in `folders` of the one that holds this record, and its name there."""
        for at, home in enumerate(self.folders):
            if path.is_relative_to(home) and not why_passed_over(
                name := str(path.relative_to(home))
            ):
                # A former folder may have held other documents too.
                is_numbered = "/" not in name and number_in(name)
                if home in self.present or is_numbered or name in self.names_now:
                    return at, name
        return None

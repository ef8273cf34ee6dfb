"""Where a folder's ADRs have been in a repository: here, behind a link, or before a move."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from tokcert.console.errors import InputError
from tokcert_generator.spec.adrs import number_in
from tokcert_tools.adr.git import Files, Repository
from tokcert_tools.adr.records import Homes, records_in

_NUMBERED = "*[0-9]*.*"


def homes_of(folder: Path, repository: Repository) -> Homes:
    real = PurePosixPath(Path(os.path.realpath(folder)).relative_to(repository.root).as_posix())
    present = list(dict.fromkeys([real, *_as_named(folder, repository)]))
    homes = list(present)
    if repository.commit("HEAD"):
        for home in homes:  # The list grows as moves are followed.
            homes += [one for one in _moved_from(home, repository) if one not in homes]
    # A subfolder is a part of this one already.
    former = [one for one in homes[len(present) :] if not one.is_relative_to(real)]
    return Homes(present, former, set(records_in(repository.root / real)))


def _as_named(folder: Path, repository: Repository) -> Iterator[PurePosixPath]:
    """Its path before links are followed. Refuses a folder that has left another repository."""
    named = Path(os.path.abspath(folder))  # noqa: PTH100 - links stay
    is_run_inside = Path.cwd().is_relative_to(repository.root)
    for root in (one for one in named.parents if os.path.lexists(one / ".git")):
        path = PurePosixPath(named.relative_to(root).as_posix())
        if root.resolve() == repository.root:
            yield path
        elif not is_run_inside and Repository(root).commits_that_touch(
            _NUMBERED, [path], "-1", "HEAD"
        ):
            raise InputError(
                f"{folder}: had its ADRs in the history of {root}, and now leads into another "
                "repository, which could hide an edit. Put the files back, or if they have moved "
                "for good, run this from inside that repository."
            )


def _moved_from(home: PurePosixPath, repository: Repository) -> Iterator[PurePosixPath]:
    """The folders that had its ADRs just before it did, and have none now."""
    commits = repository.commits_that_touch(_NUMBERED, [home], "--first-parent", "HEAD")
    parent = repository.commit(f"{commits[-1]}^" if commits else "HEAD")
    if parent is None:
        return
    after = _names_by_folder(repository.files(commits[-1])) if commits else {}
    arrived = after.get(home) or set(records_in(repository.root / home))
    for folder, names in _names_by_folder(repository.files(parent)).items():
        if _is_in_use(repository.root / folder):
            continue
        left_then = {number_in(name) for name in names - after.get(folder, set())}
        # Unrelated folders often share their first ADR's name, so one namesake is not enough.
        is_copied = 2 * len(names & arrived) >= len(names)
        if is_copied or not left_then.isdisjoint(map(number_in, arrived)):
            yield folder


def _is_in_use(folder: Path) -> bool:
    return not folder.is_symlink() and any(number_in(path.name) for path in folder.glob("*"))


def _names_by_folder(files: Files) -> dict[PurePosixPath, set[str]]:
    names = defaultdict(set)
    for path in files:
        if number_in(path.name):
            names[path.parent].add(path.name)
    return names

"""Once a commit holds an accepted ADR, everything that descends from it holds the same file."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tokcert.console.errors import InputError
from tokcert_tools.adr.git import Repository
from tokcert_tools.adr.snapshots import ON_DISK, STAGED, Version, homes_of, read_snapshots

_SHORT_HASH = 10


@dataclass(frozen=True)
class HistoryCheck:
    problems: list[str]
    frozen: int


def check_history(folder: Path, base: str | None) -> HistoryCheck:
    """Judge every commit after `base`, the staged changes and the working tree."""
    real = Path(os.path.realpath(folder))  # Path.resolve raises on a loop of links.
    repository = Repository.around(real)
    start = None if base is None else repository.commit(base)
    if base is not None and start is None:
        raise InputError(f"--base {base!r}: names no commit here. Correct it, or fetch it.")
    home = PurePosixPath(real.relative_to(repository.root).as_posix())
    snapshots = read_snapshots(repository, home, start)
    homes = homes_of(home, snapshots)

    def versions_in(step: str) -> set[Version]:
        return {each for path, each in snapshots[step].files.items() if path.parent in homes}

    settled = repository.ancestry([start] if start else [])
    at_start = versions_in(start) if start else set()
    accepted_in: dict[Version, str] = {}
    frozen: dict[str, frozenset[Version]] = {}
    breaches: dict[Version, tuple[str, str]] = {}
    for step, snapshot in snapshots.items():
        parents = snapshot.parents
        if len(parents) == 1 and snapshot.files is snapshots[parents[0]].files:
            frozen[step] = frozen[parents[0]]  # Most commits touch no ADR.
            continue
        versions = versions_in(step)
        accepted = frozenset(each for each in versions if each.status == "accepted")
        inherited = frozenset().union(*(frozen[parent] for parent in parents))
        if step in settled:
            # The base is taken as it is, even by a branch that forked before it.
            frozen[step] = accepted & at_start
        else:
            # The text that an edit leaves is not frozen in its turn: restoring is no breach.
            numbers = {each.number for each in inherited}
            fresh = accepted.difference(*map(versions_in, parents))
            frozen[step] = inherited | {each for each in fresh if each.number not in numbers}
            for version in inherited:
                if change := _change(version, versions):
                    breaches.setdefault(version, (change, step))
        for version in accepted:
            accepted_in.setdefault(version, step)
    problems = [
        _describe(folder / version.name, accepted_in[version], *breach)
        for version, breach in breaches.items()
    ]
    held = {each for head in snapshots[ON_DISK].parents for each in frozen[head]}
    return HistoryCheck(sorted(problems), len(held))


def _change(accepted: Version, versions: Collection[Version]) -> str | None:
    namesakes = [each for each in versions if each.name == accepted.name]
    if any(each.status == "proposed" for each in namesakes):
        return "set back to proposed"
    if namesakes:
        return None if namesakes == [accepted] else "edited"
    new_names = [each.name for each in versions if each.number == accepted.number]
    return f"renamed to {min(new_names)}" if new_names else "deleted"


def _describe(path: Path, accepted_in: str, change: str, step: str) -> str:
    if step in (STAGED, ON_DISK):
        place, way_out = step, "Restore it"
    else:
        place = f"commit {step[:_SHORT_HASH]}"
        way_out = "Take that change out of the history (or give a later --base)"
    return (
        f"{path}: was accepted in commit {accepted_in[:_SHORT_HASH]}, and is {change} in {place}. "
        f"{way_out}, and write a new ADR that amends or supersedes it."
    )

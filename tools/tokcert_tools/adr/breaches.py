"""A frozen ADR that no longer stands as it was: what happened, where, and how to undo it."""

import difflib
import glob
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from tokcert.console.commands import command_line
from tokcert_generator.spec.plain_adrs import NO_STATUS
from tokcert_generator.spec.statuses import Rank
from tokcert_tools.adr.frozen import Frozen
from tokcert_tools.adr.git import Repository
from tokcert_tools.adr.records import Homes
from tokcert_tools.adr.versions import (
    Snapshot,
    Version,
    forbidden_change,
    is_renumbered,
    snapshot_of,
)

STAGED = "the staged changes"
ON_DISK = "the working tree"

SHORT_HASH = 10
_LINES_SHOWN = 20
_LONGEST_LINE = 200


@dataclass(frozen=True)
class Breach:
    adr: Frozen
    change: str
    now: Version | None
    place: str

    def is_same_as(self, other: "Breach | None") -> bool:
        return other is not None and (self.change, self.now) == (other.change, other.now)


def breach_in(
    snapshot: Snapshot, place: str, adr: Frozen, frozen: Mapping[str, Frozen]
) -> Breach | None:
    old = adr.version
    if now := snapshot.get(old.name):
        change = forbidden_change(old, now)
        return Breach(adr, change, now, place) if change else None
    same_number = [
        one
        for one in snapshot.values()
        if old.number and _is_beside(one, old) and one.number == old.number
    ]
    twins = [one for one in snapshot.values() if _is_beside(one, old) and is_renumbered(old, one)]
    if twins and any(
        one.name in frozen and one.fixed_text != old.fixed_text for one in same_number
    ):
        return None  # Two branches took this number.
    moved = [one for one in snapshot.values() if one.fixed_text == old.fixed_text]
    now = next(iter(twins + same_number + moved), None)
    return Breach(adr, f"renamed to {now.name}" if now else "deleted", now, place)


def _is_beside(one: Version, other: Version) -> bool:
    """Each subfolder may count from 1."""
    return PurePosixPath(one.name).parent == PurePosixPath(other.name).parent


def describe(
    breach: Breach, folder: Path, repository: Repository, homes: Homes, *, is_committed: bool
) -> str:
    old, place = breach.adr.version, breach.place
    if is_committed:
        first, *later = (one[:SHORT_HASH] for one in _commits_that_made(breach, repository, homes))
        place = f"commit {first}" + (f", and changed again in {', '.join(later)}" if later else "")
    status = "no status" if old.status == NO_STATUS else f"the status {old.status}"
    frozen = "accepted" if old.rank >= Rank.ACCEPTED else f"frozen, with {status},"
    lines = [
        f"{folder / old.name}: was {frozen} in commit {breach.adr.accepted_in[:SHORT_HASH]}, "
        f"and is {breach.change} in {place}.",
        *(f"    {line[:_LONGEST_LINE]}" for line in _changed_lines(old, breach.now)),
        "  Restore it, and write a new ADR that amends or supersedes it:",
        *(f"    {command}" for command in _restoring(breach, repository, homes)),
    ]
    if breach.now and breach.now.name != old.name:
        lines.append(f"  Then remove {breach.now.name}, or give it a number of its own.")
    return "\n".join(lines)


def _commits_that_made(breach: Breach, repository: Repository, homes: Homes) -> list[str]:
    """Since the ADR last stood as it should, the earliest first. A move changes nothing."""
    old, head = breach.adr.version, repository.heads()[0]
    paths = [home / old.name for home in homes.folders]
    parents = repository.history(paths, "--ancestry-path", head, f"^{breach.adr.accepted_in}")

    @cache
    def version_at(commit: str) -> Version | None:
        return snapshot_of(repository, repository.files(commit, paths), homes).get(old.name)

    def is_breached(commit: str) -> bool:
        then, now = version_at(commit), version_at(head)
        if then and now and now.fixed_text != old.fixed_text:
            return then.fixed_text != old.fixed_text
        return then == now

    made: list[str] = []
    # With none, history was rewritten, and the accepting commit is no longer in it.
    commit: str | None = next(iter(parents or repository.history(paths, "-1", head)), head)
    while commit:
        before = [one for one in parents.get(commit, ()) if one in parents and is_breached(one)]
        same = [one for one in before if version_at(one) == version_at(commit)]
        if not same:
            made.insert(0, commit)
        commit = next(iter(same + before), None)
    return made


def _changed_lines(old: Version, now: Version | None) -> list[str]:
    if now is None:
        return []
    lines = list(
        difflib.unified_diff(old.text.split("\n"), now.text.split("\n"), n=0, lineterm="")
    )[2:]
    more = len(lines) - _LINES_SHOWN
    return [*lines[:_LINES_SHOWN], f"...and {more:,} more lines"] if more > 0 else lines


def _restoring(breach: Breach, repository: Repository, homes: Homes) -> list[str]:
    adr, home = breach.adr, homes.present[0]
    git = ["git"] if Path.cwd() == repository.root else ["git", "-C", str(repository.root)]
    path, source = str(home / adr.version.name), str(adr.path)
    if any(glob.escape(one) != one for one in (path, source)):
        git.append("--literal-pathspecs")
    steps = [
        ["restore", f"--source={adr.commit[:SHORT_HASH]}", "--staged", "--worktree", "--", source]
    ]
    if source != path:
        steps.append(["mv", "--force", "--", source, path])
    return [command_line([*git, *step]) for step in steps]

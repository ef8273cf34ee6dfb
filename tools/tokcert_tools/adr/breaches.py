"""A frozen ADR that no longer stands as it was: what happened, where, and how to undo it."""

import difflib
import glob
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tokcert.console.commands import command_line
from tokcert_tools.adr.frozen import Frozen
from tokcert_tools.adr.git import Repository
from tokcert_tools.adr.versions import Homes, Snapshot, Version, forbidden_change, is_renumbered

STAGED = "the staged changes"
ON_DISK = "the working tree"

_SHORT_HASH = 10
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
    same_number = [one for one in snapshot.values() if one.number == old.number]
    twins = [one for one in snapshot.values() if is_renumbered(old, one)]
    if twins and any(
        one.name in frozen and one.fixed_text != old.fixed_text for one in same_number
    ):
        return None  # Two branches took this number.
    now = next(iter(twins + same_number), None)
    return Breach(adr, f"renamed to {now.name}" if now else "deleted", now, place)


def describe(
    breach: Breach, folder: Path, repository: Repository, homes: Homes, *, is_committed: bool
) -> str:
    old, place = breach.adr.version, breach.place
    if is_committed:
        commits = repository.commits_that_touch(glob.escape(old.name), homes, "-1", "HEAD")
        place = f"commit {[*commits, *repository.heads()][0][:_SHORT_HASH]}"
    lines = [
        f"{folder / old.name}: was accepted in commit {breach.adr.accepted_in[:_SHORT_HASH]}, "
        f"and is {breach.change} in {place}.",
        *(f"    {line[:_LONGEST_LINE]}" for line in _changed_lines(old, breach.now)),
        "  Restore it, and write a new ADR that amends or supersedes it:",
        *(f"    {command}" for command in _restoring(breach, repository, homes)),
    ]
    if breach.now and breach.now.name != old.name:
        lines.append(f"  Then remove {breach.now.name}, or give it a number of its own.")
    return "\n".join(lines)


def _changed_lines(old: Version, now: Version | None) -> list[str]:
    if now is None:
        return []
    lines = list(
        difflib.unified_diff(old.text.split("\n"), now.text.split("\n"), n=0, lineterm="")
    )[2:]
    more = len(lines) - _LINES_SHOWN
    return [*lines[:_LINES_SHOWN], f"...and {more:,} more lines"] if more > 0 else lines


def _restoring(breach: Breach, repository: Repository, homes: Homes) -> list[str]:
    adr, home = breach.adr, next(iter(homes))
    git = ["git"] if Path.cwd() == repository.root else ["git", "-C", str(repository.root)]
    path, source = str(home / adr.path.name), str(adr.path)
    if any(glob.escape(one) != one for one in (path, source)):
        git.append("--literal-pathspecs")
    steps = [
        ["restore", f"--source={adr.commit[:_SHORT_HASH]}", "--staged", "--worktree", "--", source]
    ]
    if source != path:
        steps.append(["mv", "--force", "--", source, path])
    return [command_line([*git, *step]) for step in steps]

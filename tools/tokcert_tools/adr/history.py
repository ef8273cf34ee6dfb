"""What stands now must hold each ADR that the main line has accepted. docs/adrs.md has the rule."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert_generator.spec.adrs import RENUMBER
from tokcert_tools.adr.breaches import ON_DISK, SHORT_HASH, STAGED, Breach, breach_in, describe
from tokcert_tools.adr.excused import excused_edits
from tokcert_tools.adr.frozen import Freezer, Frozen
from tokcert_tools.adr.git import Repository
from tokcert_tools.adr.homes import homes_of
from tokcert_tools.adr.main_line import review_steps
from tokcert_tools.adr.records import Homes
from tokcert_tools.adr.versions import Snapshot, on_disk, snapshot_at, snapshot_of


@dataclass(frozen=True)
class HistoryCheck:
    problems: list[str]
    frozen: int
    notes: list[str]
    """Of each change that was excused."""


def check_history(folder: Path, base: str | None, target: str | None = None) -> HistoryCheck:
    """`base` is where the history starts, and `target` what this work will be merged into."""
    real = Path(os.path.realpath(folder))  # Path.resolve raises on a loop of links.
    repository = Repository.around(real)
    homes, heads = homes_of(folder, repository), repository.heads()
    frozen = _frozen(repository, homes, base, target)
    standing = {ON_DISK: on_disk(real)}
    if (staged := repository.staged(homes.folders)) is not None:
        standing = {STAGED: snapshot_of(repository, staged, homes), **standing}
    problems: list[str] = []
    notes: list[str] = []
    for revision, is_target in ((base, False), (target, True)):
        if revision and heads and (fork := _Fork.of(revision, repository, homes, frozen)):
            problems += fork.clashes(folder, standing[ON_DISK]) if is_target else []
            standing = {place: fork.merged(one, is_target) for place, one in standing.items()}
    committed = snapshot_at(heads[0], repository, homes) if heads else {}
    for adr in frozen.values():
        found = (breach_in(one, place, adr, frozen) for place, one in standing.items())
        breach: Breach | None = next(filter(None, found), None)
        if breach:
            is_committed = breach.is_same_as(breach_in(committed, "", adr, frozen))
            problems.append(describe(breach, folder, repository, homes, is_committed=is_committed))
        elif adr.version.name not in standing[ON_DISK]:
            notes.append(f"{folder / adr.version.name}: is renumbered, as two ADRs had its number.")
    ends = [*heads, f"^{repository.commit(base)}"] if base else heads
    notes += (
        f"{folder / name}: is {change} in commit {commit[:SHORT_HASH]}, which is excused: it looks "
        "like part of the ADR's review, before the main branch had it."
        for name, change, commit in (
            excused_edits(repository, homes, frozen, ends) if heads else ()
        )
    )
    return HistoryCheck(sorted(problems), len(frozen), notes)


def _frozen(
    repository: Repository, homes: Homes, base: str | None, target: str | None
) -> dict[str, Frozen]:
    freezer, heads = Freezer(repository, homes), repository.heads()
    start = None if base is None else _commit("--base", base, repository)
    tip = next(iter(heads), None) if target is None else _commit("--target", target, repository)
    if start:
        freezer.start_from(start)
    if tip:
        line = repository.first_parents(tip, start)
        freezer.follow(line, review_steps(line, repository, target or "HEAD"))
    if len(heads) > 1 and target is None:
        freezer.merge(heads, None)
    return freezer.frozen


def _commit(flag: str, revision: str, repository: Repository) -> str:
    if commit := repository.commit(revision):
        return commit
    raise InputError(f"{flag} {revision!r}: names no commit here. Correct it, or fetch it.")


@dataclass(frozen=True)
class _Fork:
    """A revision that has commits which this work lacks."""

    revision: str
    at_fork: Snapshot
    theirs: Snapshot

    @classmethod
    def of(
        cls, revision: str, repository: Repository, homes: Homes, frozen: Mapping[str, Frozen]
    ) -> "_Fork | None":
        """None unless this work is merely behind it. Work that rewrote it is excused nothing."""
        tip, heads = repository.commit(revision), repository.heads()
        fork = repository.merge_base(tip, *heads) if tip else None
        if tip is None or fork in (None, tip):
            return None
        theirs, ours = (repository.authorships(one, fork) for one in (tip, heads[0]))
        telling = {tip, *(adr.accepted_in for adr in frozen.values())} & theirs.keys()
        is_rewritten = not set(ours.values()).isdisjoint(theirs[commit] for commit in telling)
        if is_rewritten and not repository.branch(revision):
            return None
        at_fork, at_tip = (snapshot_at(one, repository, homes) for one in (fork, tip))
        # With none at the tip, the folder has been moved there.
        return cls(revision, at_fork, at_tip or at_fork)

    def merged(self, ours: Snapshot, is_target: bool) -> Snapshot:
        """As a merge would leave it: their file, wherever this work has not touched it."""

        def is_touched(name: str) -> bool:
            is_draft = name in ours and not ours[name].rank and not is_target
            return ours.get(name) != self.at_fork.get(name) and not is_draft

        kept = {name: one for name, one in ours.items() if is_touched(name)}
        return kept | {name: one for name, one in self.theirs.items() if not is_touched(name)}

    def clashes(self, folder: Path, ours: Snapshot) -> Iterator[str]:
        new = (one for name, one in self.theirs.items() if one.number and name not in self.at_fork)
        taken = {(Path(one.name).parent, one.number): one.name for one in new}
        for name in ours.keys() - self.theirs.keys() - self.at_fork.keys():
            if other := taken.get((Path(name).parent, ours[name].number)):
                yield f"{folder / name}: {self.revision} has that number for {other}. {RENUMBER}"

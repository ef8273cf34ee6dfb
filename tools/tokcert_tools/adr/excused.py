"""The edits that would be breaches, had they not come before the main line took the ADR."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tokcert_tools.adr.frozen import Frozen
from tokcert_tools.adr.git import Repository
from tokcert_tools.adr.records import Homes
from tokcert_tools.adr.versions import forbidden_change, version_of


class Excused(NamedTuple):
    name: str
    change: str
    commit: str


def excused_edits(
    repository: Repository, homes: Homes, frozen: Mapping[str, Frozen], revisions: Sequence[str]
) -> Iterator[Excused]:
    commits = repository.history(homes.folders, "--full-history", "--no-merges", *revisions)
    before: dict[tuple[str, str], str] = {}
    after: dict[tuple[str, str], str] = {}
    for change in repository.changes(([one] for one in reversed(commits)), homes.folders):
        if place := homes.locate(change.path):
            if change.before:
                before[change.commit, place[1]] = change.before
            if change.after:
                after[change.commit, place[1]] = change.after
    contents = repository.contents(
        [*before.values(), *(after[key] for key in after if key in before)]
    )
    for (commit, name), blob in before.items():
        old, new = version_of(name, contents[blob]), after.get((commit, name))
        if not old.rank:
            continue
        what = forbidden_change(old, version_of(name, contents[new])) if new else "removed"
        adr = frozen.get(old.name)
        if what and (adr is None or repository.is_ancestor(commit, adr.accepted_in)):
            yield Excused(name, what, commit)

"""Which ADRs the main line has accepted, and the text that each must keep."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from tokcert_generator.spec.adrs import DOCUMENTS
from tokcert_tools.adr.git import Change, Commit, Repository
from tokcert_tools.adr.records import Homes
from tokcert_tools.adr.versions import (
    Version,
    forbidden_change,
    version_of,
    versions_of,
)


@dataclass
class Frozen:
    accepted_in: str
    version: Version
    """The last one that was allowed."""
    commit: str
    path: PurePosixPath
    """Where that version is, in `commit`."""


@dataclass
class Freezer:
    repository: Repository
    homes: Homes
    frozen: dict[str, Frozen] = field(default_factory=dict)
    """By name."""

    def start_from(self, base: str) -> None:
        """The base is taken as it is."""
        files = self.repository.files(base, self.homes.folders)
        for path, version in versions_of(self.repository, files, self.homes).items():
            self._see(base, path, version)

    def follow(self, line: list[Commit], review_steps: Collection[str]) -> None:
        changes = self._changes([commit.id, *commit.parents[:1]] for commit in line)
        from_merged = self._changes([one.id, tip] for one in line for tip in one.parents[1:])
        blobs = (change.after for listed in changes.values() for change in listed)
        contents = self.repository.contents(filter(None, blobs))
        landing: dict[PurePosixPath, str | None] = {}
        for commit in line:
            if any(
                one.before and self._name(one.path) not in self.frozen
                for one in from_merged[commit.id]
            ):
                self.merge(commit.parents, commit.id)
            landing |= {change.path: change.after for change in changes[commit.id]}
            if landing and commit.id not in review_steps:
                for path, blob in landing.items():
                    if blob:
                        self._see(commit.id, path, version_of(self._name(path), contents[blob]))
                landing = {}

    def merge(self, parents: list[str], result: str | None) -> None:
        """What a merged branch ended with is frozen too, so the merge itself cannot edit it.

        `result` is None while the merge is not yet committed.
        """
        repository = self.repository
        everywhere = (repository.files(result) if result else repository.staged()) or {}
        # A subtree merge puts the other repository's own ADRs somewhere else.
        documents = (path for path in everywhere if path.suffix.lower() in DOCUMENTS)
        elsewhere = {everywhere[path] for path in documents if not self.homes.locate(path)}
        for tip in parents[1:]:
            fork = repository.merge_base(parents[0], tip)
            old = repository.files(fork, self.homes.folders) if fork else {}
            new = {
                path: blob
                for path, blob in repository.files(tip, self.homes.folders).items()
                if blob != old.get(path)
                and blob not in elsewhere
                and self._name(path) not in self.frozen
            }
            for path, version in versions_of(repository, new, self.homes).items():
                self._see(tip, path, version)

    def _changes(self, pairs: Iterable[list[str]]) -> defaultdict[str, list[Change]]:
        by_commit = defaultdict(list)
        for change in self.repository.changes(pairs, self.homes.folders):
            if self.homes.locate(change.path):
                by_commit[change.commit].append(change)
        return by_commit

    def _name(self, path: PurePosixPath) -> str:
        return (self.homes.locate(path) or (0, ""))[1]

    def _see(self, commit: str, path: PurePosixPath, version: Version) -> None:
        known = self.frozen.get(version.name)
        if known is None and version.rank:
            self.frozen[version.name] = Frozen(commit, version, commit, path)
        elif known and not forbidden_change(known.version, version):
            known.version, known.commit, known.path = version, commit, path

"""The git plumbing that the history check needs. Plumbing ignores the user's settings."""

import glob
import io
import os
import subprocess
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tokcert.console.errors import InputError

_REGULAR_FILE = "100"
# A git hook sets the first three for its own directory, which is not where we run.
_MISLEADING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS")


Files = dict[PurePosixPath, str]
"""Each regular file's blob."""


class Commit(NamedTuple):
    id: str
    parents: list[str]
    authored: int
    committed: int


class Change(NamedTuple):
    """A blob is None where there is no regular file."""

    commit: str
    path: PurePosixPath
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Repository:
    root: Path

    @classmethod
    def around(cls, folder: Path) -> "Repository":
        """The repository that holds a folder, or held it before it was deleted."""
        existing = next(path for path in (folder, *folder.parents) if path.is_dir())
        found = _git(existing, "rev-parse", "--show-toplevel")
        if found.returncode:
            raise InputError(
                f"{folder}: has no git history to check ({_complaint(found)}). "
                "Run this in a clone, or run `git init`."
            )
        repository = cls(Path(os.fsdecode(found.stdout.removesuffix(b"\n"))).resolve())
        if repository._read("rev-parse", "--is-shallow-repository").strip() == b"true":
            raise InputError(
                f"{repository.root}: is a shallow clone, which could hide an edit to an ADR. "
                "Run `git fetch --unshallow`, or set `fetch-depth: 0` in GitHub Actions."
            )
        return repository

    def commit(self, revision: str) -> str | None:
        found = _git(self.root, "rev-parse", "--verify", "--end-of-options", revision)
        name = found.stdout.decode().strip()
        if found.returncode or not name.isalnum():
            return None
        found = _git(self.root, "rev-parse", "--verify", f"{name}^{{commit}}")
        return None if found.returncode else found.stdout.decode().strip()

    def heads(self) -> list[str]:
        """The parents of the next commit: none in a new repository, two during a merge."""
        head = self.commit("HEAD")
        # This succeeds on a branch with no commits, and fails where HEAD is damaged.
        self._read("rev-parse" if head else "symbolic-ref", "HEAD")
        return [commit for commit in (head, self.commit("MERGE_HEAD")) if commit]

    def merge_base(self, *commits: str) -> str | None:
        """Of the first with a merge of the others."""
        return _git(self.root, "merge-base", *commits).stdout.decode().strip() or None

    def branch(self, revision: str) -> str | None:
        """Its full name, if it is a branch of this clone's own."""
        name = os.fsdecode(_git(self.root, "rev-parse", "--symbolic-full-name", revision).stdout)
        return name.strip() if name.startswith("refs/heads/") else None

    def first_parents(self, tip: str, base: str | None) -> list[Commit]:
        """Oldest first."""
        ends = [tip, f"^{base}"] if base else [tip]
        rows = self._listed("%H %at %ct %P", "--first-parent", "--reverse", *ends)
        return [
            Commit(commit, parents, int(authored), int(committed))
            for commit, authored, committed, *parents in map(str.split, rows)
        ]

    def authorships(self, tip: str, base: str) -> dict[str, str]:
        """By commit, what amending or rebasing it leaves alone."""
        return dict(row.split(" ", 1) for row in self._listed("%H %at %ae", tip, f"^{base}"))

    def reflog(self, branch: str) -> list[tuple[str, str]]:
        """Each commit that the branch has been at, with why, the latest first."""
        options = ("--walk-reflogs", "--no-show-signature", "--format=%H %gs")
        rows = _git(self.root, "log", *options, branch, "--").stdout.decode(errors="replace")
        return [
            (commit, why) for commit, _, why in (row.partition(" ") for row in rows.splitlines())
        ]

    def commits_that_touch(
        self, pattern: str, folders: Collection[PurePosixPath], *revisions: str
    ) -> list[str]:
        """Those that change a file whose name fits the glob, the latest first."""
        paths = (PurePosixPath(glob.escape(str(folder)), pattern) for folder in folders)
        listing = _git(self.root, "rev-list", *revisions, "--", *(f":(glob){one}" for one in paths))
        return listing.stdout.decode().split()

    def history(self, paths: Iterable[PurePosixPath], *revisions: str) -> dict[str, list[str]]:
        """The commits that change these paths, the latest first, each with its parents."""
        rows = self._read(
            "rev-list", "--parents", "--topo-order", *revisions, "--", *_literal(paths)
        )
        return {commit: parents for commit, *parents in map(str.split, rows.decode().splitlines())}

    def is_ancestor(self, commit: str, later: str) -> bool:
        return not _git(self.root, "merge-base", "--is-ancestor", commit, later).returncode

    def changes(
        self, pairs: Iterable[list[str]], folders: Collection[PurePosixPath]
    ) -> Iterator[Change]:
        """Each pair is a commit, then the parent to compare it with, if it has one."""
        feed = "".join(" ".join(pair) + "\n" for pair in pairs)
        options = ("--stdin", "--root", "-r", "-z", "--no-renames")
        fields = iter(self._fields("diff-tree", *options, "--", *_literal(folders), feed=feed))
        for field in fields:
            if not field.startswith(":"):
                commit = field
                continue
            old_mode, new_mode, old, new, _ = field[1:].split()
            path = PurePosixPath(next(fields))
            yield Change(commit, path, _if_regular(old_mode, old), _if_regular(new_mode, new))

    def files(self, commit: str, folders: Collection[PurePosixPath] = ()) -> Files:
        """Without `folders`, all of them."""
        rows = (
            row.split("\t", 1)
            for row in self._fields("ls-tree", "-rz", commit, "--", *_literal(folders))
        )
        return {
            PurePosixPath(path): facts.split()[2]
            for facts, path in rows
            if facts.startswith(_REGULAR_FILE)
        }

    def staged(self, folders: Collection[PurePosixPath] = ()) -> Files | None:
        """None while a conflict keeps them from being committed."""
        blobs = {}
        for row in self._fields("ls-files", "-sz", "--", *_literal(folders)):
            facts, _, path = row.partition("\t")
            mode, blob, stage = facts.split()
            if stage != "0":
                return None
            if mode.startswith(_REGULAR_FILE):
                blobs[PurePosixPath(path)] = blob
        return blobs

    def contents(self, blobs: Iterable[str]) -> dict[str, bytes]:
        feed = "".join(f"{blob}\n" for blob in set(blobs))
        stream = io.BytesIO(self._read("cat-file", "--batch", feed=feed))
        contents = {}
        while header := stream.readline().decode().split():
            if header[-1] == "missing":
                raise InputError(f"{self.root}: git has lost blob {header[0]}. Clone it again.")
            contents[header[0]] = stream.read(int(header[-1]) + 1)[:-1]
        return contents

    def _listed(self, format: str, *arguments: str) -> list[str]:
        listing = self._read("rev-list", f"--format={format}", *arguments, "--")
        return listing.decode(errors="replace").split("\n")[1::2]

    def _fields(self, *arguments: str, feed: str = "") -> list[str]:
        return os.fsdecode(self._read(*arguments, feed=feed)).split("\0")[:-1]

    def _read(self, *arguments: str, feed: str = "") -> bytes:
        done = _git(self.root, *arguments, feed=feed)
        if done.returncode:
            raise InputError(
                f"{self.root}: git {arguments[0]} failed ({_complaint(done)}). Run `git fsck`."
            )
        return done.stdout


def _literal(folders: Iterable[PurePosixPath]) -> list[str]:
    return [f":(literal){folder}" for folder in folders]


def _if_regular(mode: str, blob: str) -> str | None:
    return blob if mode.startswith(_REGULAR_FILE) else None


def _git(folder: Path, *arguments: str, feed: str = "") -> subprocess.CompletedProcess[bytes]:
    inherited = {name: value for name, value in os.environ.items() if name not in _MISLEADING}
    try:
        return subprocess.run(
            ["git", "--no-replace-objects", "-c", "advice.graftFileDeprecated=false", *arguments],
            cwd=folder,
            # Grafts, like replacements, would hide commits.
            env=inherited | {"GIT_GRAFT_FILE": os.devnull},
            input=feed.encode(),
            capture_output=True,
        )
    except OSError as error:
        raise InputError(f"git: cannot be run: {error.strerror}. Install git.") from None


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return done.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")

"""The git plumbing that the history check needs. Plumbing ignores the user's settings."""

import io
import os
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tokcert.console.errors import InputError

# An ADR's name starts with its number, in whichever folder it has been.
_NUMBERED_FILES = ":(glob)**/[0-9][0-9][0-9][0-9]*"
_REGULAR_FILE = b"100"
# A git hook sets the first three for its own directory, which is not where we run.
_MISLEADING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS")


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

    def ancestry(self, tips: list[str]) -> dict[str, list[str]]:
        """Each commit's parents, oldest commit first."""
        if not tips:
            return {}
        listing = self._read("rev-list", "--parents", "--topo-order", "--reverse", *tips, "--")
        return {commit: rest for commit, *rest in map(str.split, listing.decode().splitlines())}

    def changes(self, ancestry: dict[str, list[str]]) -> Iterator[tuple[str, str, str | None]]:
        """Commit, path and blob for each change from a first parent. No blob: no file is left."""
        pairs = "".join(" ".join([each, *rest[:1]]) + "\n" for each, rest in ancestry.items())
        options = ("--stdin", "--root", "-r", "-z", "--no-renames")
        output = self._read("diff-tree", *options, "--", _NUMBERED_FILES, feed=pairs)
        fields = iter(output.split(b"\0")[:-1])
        for field in fields:
            if not field.startswith(b":"):
                commit = field.decode()
                continue
            _, mode, _, blob, _ = field.split()
            is_file = mode.startswith(_REGULAR_FILE)
            yield commit, os.fsdecode(next(fields)), blob.decode() if is_file else None

    def staged(self) -> dict[str, str] | None:
        """Each staged file's blob, or None while a conflict keeps them from being committed."""
        blobs = {}
        for entry in self._read("ls-files", "-sz", "--", _NUMBERED_FILES).split(b"\0")[:-1]:
            facts, _, path = entry.partition(b"\t")
            mode, blob, stage = facts.split()
            if stage != b"0":
                return None
            if mode.startswith(_REGULAR_FILE):
                blobs[os.fsdecode(path)] = blob.decode()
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

    def _read(self, *arguments: str, feed: str = "") -> bytes:
        done = _git(self.root, *arguments, feed=feed)
        if done.returncode:
            raise InputError(
                f"{self.root}: git {arguments[0]} failed ({_complaint(done)}). Run `git fsck`."
            )
        return done.stdout


def _git(folder: Path, *arguments: str, feed: str = "") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", "--no-replace-objects", *arguments],
            cwd=folder,
            env={name: value for name, value in os.environ.items() if name not in _MISLEADING},
            input=feed.encode(),
            capture_output=True,
        )
    except OSError as error:
        raise InputError(f"git: cannot be run: {error.strerror}. Install git.") from None


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return done.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")

"""The main line: the commits that a branch has stood at, without the steps of each review."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tokcert_tools.adr.git import Commit, Repository

_SECONDS_IN_ONE_REBASE = 60
_FAST_FORWARD = re.compile(r"merge (\S+): Fast-forward")
_SHARED_BRANCHES = re.compile(r"main|master|trunk|(refs/remotes|origin|upstream)/.*|.*HEAD|.*@.*")


def review_steps(line: list[Commit], repository: Repository, revision: str) -> set[str]:
    """Those commits of a first-parent line that landed together with the one after them."""
    rebased = {one.id for one, following in pairwise(line) if _rebased_together(one, following)}
    return rebased | set(_fast_forwarded(line, repository, revision))


def _rebased_together(commit: Commit, following: Commit) -> bool:
    """Only a rebase makes a commit after its child was written."""
    is_at_once = 0 <= following.committed - commit.committed <= _SECONDS_IN_ONE_REBASE
    return is_at_once and following.authored < commit.committed and len(following.parents) == 1


def _fast_forwarded(line: list[Commit], repository: Repository, revision: str) -> Iterator[str]:
    """A fast-forward leaves no trace but in the reflog of the clone that made it."""
    branch = repository.branch(revision)
    places = {commit.id: at for at, commit in enumerate(line)}
    for (new, why), (old, _) in pairwise(repository.reflog(branch) if branch else []):
        merged = _FAST_FORWARD.match(why)
        if merged and not _SHARED_BRANCHES.fullmatch(merged[1]) and {old, new} <= places.keys():
            yield from (commit.id for commit in line[places[old] + 1 : places[new]])

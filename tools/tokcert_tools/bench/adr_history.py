"""`adr check` beside `git log -p`, on a generated history."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from statistics import median

_COMMITS, _ADRS, _ROUNDS = 20_000, 500, 3
_FOLDER = "docs/adr"


def rows() -> Iterator[tuple[str, str, str, str]]:
    with tempfile.TemporaryDirectory() as root:

        def seconds(*command: str, feed: bytes = b"") -> float:
            start = time.perf_counter()
            subprocess.run(command, cwd=root, input=feed, check=True, stdout=subprocess.DEVNULL)
            return time.perf_counter() - start

        seconds("git", "init", "--initial-branch=main")
        seconds(
            "git", "fast-import", "--quiet", feed="".join(map(_commit, range(_COMMITS))).encode()
        )
        seconds("git", "reset", "--hard")
        check = [sys.executable, "-m", "tokcert_tools", "adr", "check", "--dir", _FOLDER]
        ours, gits = (
            median(seconds(*command) for _ in range(_ROUNDS))
            for command in (check, ["git", "log", "-p", "--", _FOLDER])
        )
    work = f"`adr check`, {_COMMITS:,} commits and {_ADRS} ADRs, {ours:.1f} s"
    yield work, f"`git log -p` on the folder, {gits:.1f} s", f"{ours / gits:.1f}", "≤ 5, or 3 s"


def _commit(number: int) -> str:
    """Each ADR is proposed and later accepted. The other commits change some source file."""
    adr, step = divmod(number, _COMMITS // _ADRS)
    path, text = f"src/{number % 40}/{number % 1000}.txt", f"{number}\n"
    if status := {0: "Proposed", 9: "Accepted"}.get(step):
        path = f"{_FOLDER}/{adr + 1:04}-decision.md"
        text = (
            f"# {adr + 1}. Decision\n\n## Status\n\n{status}\n\n## Context\n\n" + "A line.\n" * 60
        )
    return (
        f"commit refs/heads/main\ncommitter bench <> {10**9 + 600 * number} +0000\ndata 0\n"
        f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"
    )

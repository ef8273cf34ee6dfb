"""Stopping a process with all that it started, even after tokcert itself was killed.

Run as a program, this file is the reaper. It reads `+` or `-`, a process id and a start time on
each line, and when its input ends it stops the trees that are still listed.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from typing import Any, NamedTuple

APART: dict[str, Any] = {"start_new_session": True}
"""For Popen: in a group of its own, so that Ctrl-C is ours alone."""
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

_CLOCK_SLACK_SECONDS = 2
_lock = threading.Lock()
_reapers: list[subprocess.Popen[bytes]] = []


class Tree(NamedTuple):
    pid: int
    started: float

    @classmethod
    def watched(cls, pid: int) -> "Tree":
        """Of a process that has just started. Call `forget` once it has ended."""
        tree = cls(pid, time.time())
        _tell_reaper("+", tree)
        return tree

    def forget(self) -> None:
        _tell_reaper("-", self)

    def kill(self) -> None:
        """On Windows a child names its parent even after that has ended. Elsewhere it is in the
        parent's group, unless it left."""
        import psutil

        children = defaultdict(list)
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                # An older process can only name an earlier holder of some id as its parent.
                if process.create_time() >= self.started - _CLOCK_SLACK_SECONDS:
                    children[process.ppid()].append(process.pid)
        doomed = [self.pid]
        for parent in doomed:  # The list grows by each generation.
            doomed += children.pop(parent, [])
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)
        for pid in doomed:
            with contextlib.suppress(psutil.Error):
                psutil.Process(pid).kill()


def _tell_reaper(sign: str, tree: Tree) -> None:
    with _lock, contextlib.suppress(OSError):
        if not _reapers:
            quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            command = [sys.executable, __file__]
            _reapers.append(
                subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, **quiet, **APART)
            )
        assert _reapers[0].stdin
        _reapers[0].stdin.write(f"{sign} {tree.pid} {tree.started}\n".encode())


def _reap() -> None:
    trees: set[Tree] = set()
    for sign, pid, started in map(str.split, sys.stdin):
        tree = Tree(int(pid), float(started))
        trees = trees | {tree} if sign == "+" else trees - {tree}
    for tree in trees:
        tree.kill()


if __name__ == "__main__":
    _reap()

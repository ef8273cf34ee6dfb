"""`audit` and `diff` on SmolLM2, beside a first `run --model` of release 0.2.0."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tokcert.storage.bundled import bundled
from tokcert_tools.bench.runner import Row

_RELEASE = "a410df6"
_PACKAGES = ("conformance", "generator", "reference_impl", "tools")
_MODEL = "SmolLM2-135M-Instruct"
_LIMIT = 500


def rows() -> Iterator[Row]:
    models = bundled("oracles") / "models"
    folder, gguf = models / _MODEL, models / "converted" / _MODEL / "model.gguf"
    with tempfile.TemporaryDirectory() as scratch:
        archive = subprocess.check_output(["git", "archive", _RELEASE], cwd=bundled("spec").parent)
        subprocess.run(["tar", "-x", "-C", scratch], input=archive, check=True)
        path = os.pathsep.join(str(Path(scratch, name)) for name in _PACKAGES)
        first, _ = _cost(
            ["run", "--model", str(folder), "reference"], PYTHONPATH=path, XDG_CACHE_HOME=scratch
        )
    for arguments, work in (
        (["audit", str(folder)], "`audit` of SmolLM2"),
        (["diff", str(folder), str(gguf)], "`diff` of SmolLM2 and its GGUF"),
    ):
        seconds, megabytes = _cost(arguments)
        beside = f"a first `run --model` of 0.2.0, {first:.0f} s"
        yield f"{work}, {seconds:.1f} s", beside, f"{seconds / first:.3f}", "≤ 0.1"
        yield (
            f"{work}, {megabytes:.0f} MB",
            f"the limit, {_LIMIT} MB",
            f"{megabytes / _LIMIT:.2f}",
            "≤ 1",
        )


def _cost(arguments: list[str], **variables: str) -> tuple[float, float]:
    """Seconds, and the megabytes of its largest process."""
    start, command = time.perf_counter(), [sys.executable, "-m", "tokcert_tools", *arguments]
    silent = subprocess.DEVNULL
    process = subprocess.Popen(command, env=os.environ | variables, stdout=silent, stderr=silent)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"tokcert {' '.join(arguments)} did not pass.")
    return time.perf_counter() - start, usage.ru_maxrss / 1024

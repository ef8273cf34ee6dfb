"""What regenerating the oracles adds to upstream's own time."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator

from tokcert_generator.authorities.authority import AUTHORITIES
from tokcert_tools.bench.runner import Row

# The CPU time of the command's children, without its own.
_MEASURED_COMMAND = """
import os
from tokcert_tools.cli import main
assert main() == 0
print(os.times().children_user + os.times().children_system)
"""


def rows() -> Iterator[Row]:
    """In CPU time, since `generate` uses every core."""
    upstream = sum(map(_adapter_seconds, AUTHORITIES))
    before, start = _children_seconds(), time.perf_counter()
    command = [sys.executable, "-m", "tokcert_tools", "generate", "--check"]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    cpu, minutes = _children_seconds() - before, (time.perf_counter() - start) / 60
    yield (
        f"`generate --check`, {minutes:.1f} minutes and {cpu:.0f} CPU s",
        f"upstream alone, {upstream:.0f} CPU s",
        f"{cpu / upstream:.1f}",
        "≤ 10 minutes",
    )


def _adapter_seconds(library: str) -> float:
    """For the answers to every recorded input in its formats."""
    arguments = ["run", library, "--level=exact", "--sweep=full", "--jobs=2"]
    command = [sys.executable, "-c", _MEASURED_COMMAND, *arguments]
    return float(subprocess.check_output(command, stderr=subprocess.DEVNULL).splitlines()[-1])


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system

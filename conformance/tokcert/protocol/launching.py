"""From what the user names to the command that starts it."""

import importlib.util
import shutil
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert.storage.schemas import suggestion

ENTRY_POINT_GROUP = "tokcert.adapters"


@cache
def registered_adapters() -> dict[str, str]:
    """Each installed adapter's name, and its `module:Class`."""
    return {entry.name: entry.value for entry in metadata.entry_points(group=ENTRY_POINT_GROUP)}


def resolve(name: str) -> str:
    """The `module:Class` that a name stands for."""
    if ":" in name:
        return name
    known = registered_adapters()
    if name not in known:
        raise InputError(
            f"No adapter is named {name!r}.{suggestion(name, known)} Give one of "
            f"{', '.join(sorted(known))}, or module:Class, or a command after `--`."
        )
    return known[name]


def python_command(name: str, python: str | None = None) -> list[str]:
    """The command that serves a Python adapter. In its own process, a crash is survived."""
    if python and not shutil.which(python):
        raise InputError(f"--python {python}: is not a program. Give an interpreter's path.")
    target = resolve(name)
    command = [python or sys.executable, str(Path(__file__).with_name("host.py")), target]
    if python and name != target:
        # The other environment borrows the adapter's package from this one, and nothing else.
        package = importlib.util.find_spec(target.replace(":", ".").split(".")[0])
        command += [package.origin] if package and package.origin else []
    return command

"""The files that a run writes. A bad path is refused before the run, not after it."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert.reports.certificate import report_json
from tokcert.reports.html import report_html
from tokcert.reports.junit import report_junit
from tokcert.reports.markdown import report_markdown
from tokcert.reports.types import Report
from tokcert.storage.files import write_atomically

Outputs = Sequence[tuple[str, Path]]
"""Each file, after its flag."""

_VIEWS = {
    "--json": report_json,
    "--junit": report_junit,
    "--markdown": report_markdown,
    "--html": report_html,
}


def files_named_by(command: Iterable[str]) -> list[Path]:
    """Any word may be the adapter's source, alone or as in `adapter.py:Class`."""
    return [Path(name) for word in command for name in (word, word.rpartition(":")[0])]


def refuse_bad_outputs(outputs: Outputs, inputs: Iterable[Path]) -> None:
    """No output may be another, or one of the files that the run reads."""
    files = filter(os.path.isfile, inputs)
    taken = {os.path.realpath(path): "a file that this run reads" for path in files}
    for flag, path in outputs:
        real = os.path.realpath(path)
        try:
            obstacle = _obstacle(path)
            is_device = path.exists() and not path.is_file()
        except OSError as error:
            obstacle, is_device = f"cannot be written: {error.strerror}", False
        if not obstacle and real in taken and not is_device:
            obstacle = f"is also {taken[real]}"
        if obstacle:
            raise InputError(f"{flag} {path}: {obstacle}. Give another path.")
        taken[real] = f"given to {flag}"
    for flag, path in outputs:
        for parent in (one for one in Path(os.path.realpath(path)).parents if str(one) in taken):
            raise InputError(f"{flag} {path}: {parent} is {taken[str(parent)]}. Give another path.")


def _obstacle(path: Path) -> str | None:
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        pass
    else:
        if path.is_dir():
            return "is a folder"
        if not os.access(path, os.W_OK):
            return "is read-only"
        if not path.is_file():
            return None
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not folder.is_dir():
        return f"cannot be written: {folder} is not a folder"
    return None if os.access(folder, os.W_OK) else f"cannot be written: {folder} is read-only"


def write_outputs(report: Report, outputs: Outputs) -> None:
    """One that cannot be written does not cost the others."""
    errors = []
    for flag, path in outputs:
        try:
            write_atomically(path, _VIEWS[flag](report))
        except InputError as error:
            errors.append(str(error))
    if errors:
        raise InputError("\n".join(errors))

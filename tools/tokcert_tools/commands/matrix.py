"""`tokcert matrix`."""

import glob
import sys
from pathlib import Path
from typing import Annotated

import typer


def matrix(
    reports: Annotated[list[Path], typer.Argument(metavar="REPORT...", help="--json reports.")],
) -> None:
    """Put reports side by side, as a Markdown table."""
    from tokcert.reports.matrix import matrix
    from tokcert.reports.reading import read_report

    # Windows' shells leave a pattern to the program.
    paths = [one for path in reports for one in ([path] if path.exists() else _matches(path))]
    # It is bound for a file, which is UTF-8 whatever the locale.
    sys.stdout.buffer.write(matrix([read_report(path) for path in paths]).encode())


def _matches(pattern: Path) -> list[Path]:
    return [*map(Path, sorted(glob.glob(str(pattern))))] or [pattern]  # noqa: PTH207

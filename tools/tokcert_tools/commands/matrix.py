"""`tokcert matrix`."""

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

    # It is bound for a file, which is UTF-8 whatever the locale.
    sys.stdout.buffer.write(matrix([read_report(path) for path in reports]).encode())

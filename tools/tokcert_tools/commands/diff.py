"""`tokcert diff`."""

from pathlib import Path
from typing import Annotated

import typer


def diff(
    old: Annotated[Path, typer.Argument(metavar="A", help="The earlier --json report.")],
    new: Annotated[Path, typer.Argument(metavar="B", help="The later one.")],
) -> None:
    """Show what changed between two reports. Exits 1 on a regression."""
    from tokcert.reports.diff import compare
    from tokcert.reports.reading import read_report

    comparison = compare(read_report(old), read_report(new))
    print(comparison.text)
    raise typer.Exit(int(comparison.has_regression))

"""`tokcert diff`."""

from pathlib import Path
from typing import Annotated

import typer


def diff(
    old: Annotated[Path, typer.Argument(metavar="A", help="The earlier --json report.")],
    new: Annotated[Path, typer.Argument(metavar="B", help="The later one.")],
) -> None:
    """Show what changed between two reports. Exits 1 on a regression, and 3 if one run stopped."""
    from tokcert.reports.diff import diff_reports
    from tokcert.reports.reading import read_report

    text, exit_code = diff_reports(read_report(old), read_report(new))
    print(text)
    raise typer.Exit(exit_code)

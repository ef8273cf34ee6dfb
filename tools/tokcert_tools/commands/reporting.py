"""How `run` and `compare` end: the report is printed and written, and gives the exit code."""

from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import typer

if TYPE_CHECKING:
    from tokcert.reports.outputs import Outputs
    from tokcert.reports.types import Report


def outputs_in(context: typer.Context) -> "Outputs":
    views = ("json", "junit", "markdown", "html")
    named = ((f"--{view}", Path(path)) for view in views for path in context.params[view] or ())
    return list(dict.fromkeys(named))


def finish(report: "Report", outputs: "Outputs") -> NoReturn:
    from tokcert.judging.conclusion import EXIT_CODES
    from tokcert.reports.outputs import write_outputs
    from tokcert.reports.terminal import print_report

    try:
        print_report(report)
    finally:
        write_outputs(report, outputs)
    raise typer.Exit(EXIT_CODES[report["verdict"]["result"]])

"""`tokcert adr`: check, start and index the decision records."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Check, start and index the decision records.", no_args_is_help=True)

Folder = Annotated[
    Path | None,
    typer.Option(
        "--dir", metavar="DIR", help="A folder of ADRs, or a spec. By default, the usual places."
    ),
]
Numbers = Annotated[
    list[str] | None, typer.Option(metavar="NUMBER", help="An earlier ADR. May be repeated.")
]


@app.command()
def check(
    base: Annotated[
        str | None,
        typer.Option(
            metavar="REV", help="Take the ADRs as this commit has them, whatever came before."
        ),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(
            metavar="BRANCH",
            help="What this work will be merged into. ADRs that it lacks are still in review.",
        ),
    ] = None,
    folder: Folder = None,
) -> None:
    """Check that accepted ADRs are unchanged and, in a spec, that every rule has a case."""
    from tokcert_tools.adr.check import check_adrs
    from tokcert_tools.adr.folders import locate

    verdict = check_adrs(locate(folder), base, target)
    for note in verdict.notes:
        _say(f"NOTE  {note}")
    for line in (line for problem in verdict.problems for line in problem.split("\n")):
        _say(line)
    _say(f"{'FAIL' if verdict.problems else 'OK'}  {verdict.scope}")
    if verdict.problems:
        raise typer.Exit(1)


@app.command()
def new(
    title: Annotated[str, typer.Argument(help="What is decided, in one line.")],
    amends: Numbers = None,
    supersedes: Numbers = None,
    folder: Folder = None,
) -> None:
    """Write a proposed ADR under the next number."""
    from tokcert_tools.adr.draft import draft_adr
    from tokcert_tools.adr.folders import locate

    edges = {"amends": amends or [], "supersedes": supersedes or []}
    _say(f"wrote {draft_adr(locate(folder).adrs, title, edges)}")


@app.command()
def index(folder: Folder = None) -> None:
    """Write index.json, which says what amends and supersedes each ADR."""
    from tokcert_generator.spec.adrs import read_adrs
    from tokcert_tools.adr.folders import locate
    from tokcert_tools.adr.index import write_index

    adr_folder = locate(folder).adrs
    _say(f"wrote {write_index(adr_folder, read_adrs(adr_folder))}")


def _say(line: str) -> None:
    """A file's name may hold terminal escapes, or bytes that are no text."""
    print("".join(each if each.isprintable() else ascii(each)[1:-1] for each in line))

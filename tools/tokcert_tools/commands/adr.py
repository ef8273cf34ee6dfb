"""`tokcert adr`: check, start and index the decision records."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Check, start and index the decision records.", no_args_is_help=True)

Folder = Annotated[
    Path, typer.Option("--dir", metavar="DIR", help="A spec folder, or a folder of ADRs.")
]
Numbers = Annotated[
    list[str] | None, typer.Option(metavar="NUMBER", help="An earlier ADR. May be repeated.")
]
_SPEC = Path("spec")


@app.command()
def check(
    base: Annotated[
        str | None,
        typer.Option(
            metavar="REV", help="Judge only what came after this commit, not all history."
        ),
    ] = None,
    folder: Folder = _SPEC,
) -> None:
    """Check that accepted ADRs are unchanged, the index is current and every rule has a case."""
    from tokcert_tools.adr.check import check_adrs
    from tokcert_tools.adr.folders import locate

    verdict = check_adrs(locate(folder), base)
    for problem in verdict.problems:
        _say(problem)
    _say(f"{'FAIL' if verdict.problems else 'OK'}  {verdict.scope}")
    if verdict.problems:
        raise typer.Exit(1)


@app.command()
def new(
    title: Annotated[str, typer.Argument(help="What is decided, in one line.")],
    amends: Numbers = None,
    supersedes: Numbers = None,
    folder: Folder = _SPEC,
) -> None:
    """Write a proposed ADR under the next number."""
    from tokcert_tools.adr.draft import draft_adr
    from tokcert_tools.adr.folders import locate

    edges = {"amends": amends or [], "supersedes": supersedes or []}
    _say(f"wrote {draft_adr(locate(folder).adrs, title, edges)}")


@app.command()
def index(folder: Folder = _SPEC) -> None:
    """Write index.json, which says what amends and supersedes each ADR."""
    from tokcert_generator.spec.adrs import read_adrs
    from tokcert_tools.adr.folders import locate
    from tokcert_tools.adr.index import write_index

    adr_folder = locate(folder).adrs
    _say(f"wrote {write_index(adr_folder, read_adrs(adr_folder))}")


def _say(line: str) -> None:
    """A file's name may hold terminal escapes, or bytes that are no text."""
    typer.echo("".join(each if each.isprintable() else ascii(each)[1:-1] for each in line))

"""`tokcert models`: the stock model files."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Look after the stock model files.", no_args_is_help=True)


@app.command()
def fetch(
    spec: Annotated[
        Path | None, typer.Option(help="The spec whose models.toml pins the files.", metavar="DIR")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The oracles folder. Files go in its models/.", metavar="DIR"),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Fetch intact files again too.")] = False,
) -> None:
    """Rebuild missing or changed model files from their pinned sources."""
    from tokcert.storage.bundled import bundled
    from tokcert_tools.fetch import fetch_models

    folder = (out or bundled("oracles")) / "models"
    models_toml = (spec or bundled("spec")) / "models.toml"
    written = fetch_models(models_toml, folder, force=force, announce=typer.echo)
    print(f"{len(written)} written. Every pinned file in {folder} has its digest.")

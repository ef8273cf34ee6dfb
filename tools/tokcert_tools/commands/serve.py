"""`tokcert serve`."""

from typing import Annotated

import typer


def serve(adapter: Annotated[str, typer.Argument(metavar="NAME | module:Class")]) -> None:
    """Speak the protocol on stdin and stdout, for a Python adapter."""
    from tokcert import host
    from tokcert.adapters import resolve

    raise typer.Exit(host.serve(resolve(adapter)))

"""`tokcert serve`."""

from typing import Annotated

import typer


def serve(adapter: Annotated[str, typer.Argument(metavar="NAME | module:Class")]) -> None:
    """Speak the protocol on stdin and stdout, for a Python adapter."""
    from tokcert.protocol import host
    from tokcert.protocol.launching import resolve

    raise typer.Exit(host.serve(resolve(adapter)))

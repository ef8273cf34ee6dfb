"""`tokcert explain`."""

from pathlib import Path
from typing import Annotated

import typer

from tokcert_tools.commands import options


def explain(
    name: Annotated[str, typer.Argument(metavar="ID", help="A rule, an ADR, a case or a fault.")],
    spec: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Your own spec, or folder of ADRs.")
    ] = None,
    oracles: options.Oracles = None,
) -> None:
    """Show the text in force, with examples."""
    from tokcert.console.text import visible
    from tokcert_tools.explanations import Explainer

    print("\n".join(map(visible, Explainer(spec, oracles).explain(name))))

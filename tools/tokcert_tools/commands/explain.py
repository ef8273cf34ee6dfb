"""`tokcert explain`."""

from typing import Annotated

import typer


def explain(
    name: Annotated[str, typer.Argument(metavar="ID", help="A rule, an ADR, a case or a fault.")],
) -> None:
    """Show the text in force, with examples."""
    from tokcert.reports.wording import visible
    from tokcert_tools.explanations import Explainer

    print("\n".join(map(visible, Explainer().explain(name))))

"""`tokcert export`."""

from pathlib import Path
from typing import Annotated

import typer

from tokcert_tools.commands import options


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    profile: Annotated[
        list[str] | None,
        typer.Option(metavar="P", help="Only this profile, with its options and robustness."),
    ] = None,
    oracles: options.Oracles = None,
) -> None:
    """Copy test vectors and models, for your own test runner."""
    from tokcert.judging.plan import Selection, plan
    from tokcert.suite.export import export
    from tokcert.suite.model import family_of
    from tokcert.suite.suite import Suite

    suite = Suite(oracles)
    tasks = plan(suite, Selection(profiles=profile or ()))
    profiles = export(suite, {family_of(task.model.profile) for task in tasks}, folder)
    options.say(f"Wrote {', '.join(profiles)} to {folder}. Start at manifest.json.")

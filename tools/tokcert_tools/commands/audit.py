"""`tokcert audit`."""

from typing import Annotated

import typer

from tokcert_tools.commands import options
from tokcert_tools.commands.inspecting import finish_inspection, overrides_for


def audit(
    context: typer.Context,
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A folder, a file, a GGUF or a Hugging Face id.")
    ],
    lowercase: options.Lowercase = None,
    pattern: options.Pattern = None,
    json: options.Json = None,
    junit: options.Junit = None,
    markdown: options.Markdown = None,
    html: options.Html = None,
) -> None:
    """Find where a model's files disagree with each other. Needs the generate extra."""
    from tokcert_generator.inspection.audit import audit as checks_of
    from tokcert_generator.own_model.pairs import open_whole

    overrides = overrides_for(context, [model])
    with open_whole(model, overrides) as own:
        finish_inspection(context, "audit", [(model, own.shipped)], checks_of(own.shipped))

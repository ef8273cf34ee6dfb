"""`tokcert diff`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from tokcert.console.errors import InputError
from tokcert_tools.commands import options
from tokcert_tools.commands.inspecting import finish_inspection, overrides_for
from tokcert_tools.commands.reporting import outputs_in

_MODEL_FILES = ("tokenizer.json", "vocab.json", "tekken.json", "tokenizer_config.json")


def diff(
    context: typer.Context,
    first: Annotated[
        str, typer.Argument(metavar="A", help="The earlier --json report, or the original model.")
    ],
    second: Annotated[
        str, typer.Argument(metavar="B", help="The later report, or the other model.")
    ],
    lowercase: options.Lowercase = None,
    pattern: options.Pattern = None,
    json: options.Json = None,
    junit: options.Junit = None,
    markdown: options.Markdown = None,
    html: options.Html = None,
) -> None:
    """Show what differs between two reports, or between two models.

    Reports: exits 1 on a regression, and 3 if one run stopped. Models, in any formats: exits 1 if
    they differ, and 3 if it cannot tell. Models need the generate extra.
    """
    kinds = [_is_report(Path(given)) for given in (first, second)]
    if True in kinds and False in kinds:
        raise InputError(
            f"{(first, second)[kinds.index(True)]}: is a report, and the other is not. Give two "
            "reports, or two models."
        )
    if True in kinds or kinds == [None, None]:
        _diff_reports(context, Path(first), Path(second))
    from tokcert_generator.inspection.diff import diff_models
    from tokcert_generator.own_model.pairs import open_pair

    overrides = overrides_for(context, [first, second])
    with open_pair(first, second, overrides, first_is_on_trial=True) as (ours, theirs):
        assert theirs
        models = [(first, ours.shipped), (second, theirs.shipped)]
        finish_inspection(context, "diff", models, diff_models(ours.shipped, theirs.shipped))


def _is_report(path: Path) -> bool | None:
    """None for JSON that is missing, broken or piped, which is taken to be as the other one is."""
    from tokcert.storage.files import read_json

    if path.is_dir() or path.name.endswith(_MODEL_FILES):
        return False
    if path.exists() and not path.is_file():
        return None
    document = None
    if path.suffix != ".gguf":
        with suppress(InputError):
            document = read_json(path)
    if not isinstance(document, dict):
        return None if path.suffix == ".json" else False
    if isinstance(document.get("implementation"), dict):
        return True
    return None if "format_version" in document else False


def _diff_reports(context: typer.Context, old: Path, new: Path) -> None:
    from tokcert.reports.diff import diff_reports
    from tokcert.reports.reading import read_report

    for flag, _ in outputs_in(context):
        raise InputError(
            f"{flag} is for two models. What changed between two reports is only printed."
        )
    text, exit_code = diff_reports(read_report(old), read_report(new))
    print(text)
    raise typer.Exit(exit_code)

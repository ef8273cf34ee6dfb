"""What `audit` and `diff` share: they judge models' files, with no adapter."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NoReturn

import typer

from tokcert.judging.garbage import rare_collections
from tokcert_tools.commands.oracle_choice import model_arguments, model_files, overrides_in
from tokcert_tools.commands.reporting import finish, outputs_in

if TYPE_CHECKING:
    from tokcert.judging.file_checks import FileCheck
    from tokcert_generator.own_model.shipped import ShippedModel


def overrides_for(context: typer.Context, models: Sequence[str]) -> dict[str, Any]:
    """Also refuses a report that would replace one of the models' files."""
    from tokcert.reports.outputs import refuse_bad_outputs

    context.with_resource(rare_collections())
    refuse_bad_outputs(outputs_in(context), (path for one in models for path in model_files(one)))
    return overrides_in(context)


def finish_inspection(
    context: typer.Context,
    command: Literal["audit", "diff"],
    models: "Sequence[tuple[str, ShippedModel]]",
    checks: "Sequence[FileCheck]",
) -> NoReturn:
    """Each model comes after the name that it was given by."""
    from tokcert.console.commands import command_line
    from tokcert.reports.file_checks import report_of_files

    flags = model_arguments(None, overrides_in(context))
    rerun = command_line(["tokcert", command, *flags, *(given for given, _ in models)])
    names = [one.source.name if one.source.is_folder else one.main.name for _, one in models]
    finish(
        report_of_files(checks, {"command": command, "models": names}, rerun), outputs_in(context)
    )

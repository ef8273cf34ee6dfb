"""Which oracles a run uses: the bundled ones, a folder, or those of the user's own model."""

from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from tokcert.console.errors import InputError
from tokcert_tools.commands.options import given, say

if TYPE_CHECKING:
    from tokcert.suite.suite import Suite
    from tokcert_generator.converted.copy import Copy


def choose_suite(context: typer.Context, copy: "Copy | None", sweep: str) -> "Suite":
    from tokcert.suite.suite import Suite

    oracles, model = context.params["oracles"], context.params["model"]
    if model is None:
        return Suite(Path(oracles) if oracles else None)
    if oracles:
        raise InputError("--oracles hold their own models. Give either --oracles or --model.")
    from tokcert_generator.own_model.cache import cached_oracles
    from tokcert_generator.own_model.model import open_model

    with nullcontext(copy.own) if copy else open_model(model, overrides_in(context)) as own:
        return Suite(cached_oracles(own, edges_only=sweep != "full", announce=say), copy=copy)


def model_files(model: str | None) -> list[Path]:
    if model is None:
        return []
    from tokcert_generator.own_model.source import local_files

    return local_files(model)


def overrides_in(context: typer.Context) -> dict[str, Any]:
    """The flags given that are named after an option of some format, such as `--lowercase`."""
    from tokcert.formats import FORMATS

    names = (name for one in FORMATS.values() for name in one.options)
    overrides = {name: value for name in names if (value := context.params.get(name)) is not None}
    if overrides and context.params.get("model", "") is None:
        raise InputError(f"--{min(overrides)} is about your own model. Give that as --model.")
    return overrides


def model_arguments(model: str | None, overrides: Mapping[str, Any]) -> list[str]:
    arguments = given("--model", model)
    for name, value in overrides.items():
        if isinstance(value, bool):
            arguments.append(f"--{name}" if value else f"--no-{name}")
        else:
            arguments += given(f"--{name}", value)
    return arguments

"""Which oracles a run uses: the bundled ones, a folder, or those of the user's own model."""

from pathlib import Path

from tokcert.console.errors import InputError
from tokcert_tools.commands.options import given, say


def choose_oracles(
    oracles: Path | None, model: str | None, lowercase: bool | None, sweep: str
) -> tuple[Path | None, list[str]]:
    """The folder, and the arguments that choose it again."""
    arguments = model_arguments(model, lowercase)
    if model is None:
        return oracles, given("--oracles", oracles)
    if oracles:
        raise InputError("--oracles hold their own models. Give either --oracles or --model.")

    from tokcert_generator.own_model.cache import cached_oracles
    from tokcert_generator.own_model.model import open_model

    with open_model(model, lowercase) as own:
        return cached_oracles(own, edges_only=sweep != "full", announce=say), arguments


def model_files(model: str | None) -> list[Path]:
    if model is None:
        return []
    from tokcert_generator.own_model.source import local_files

    return local_files(model)


def model_arguments(model: str | None, lowercase: bool | None) -> list[str]:
    if lowercase is None:
        return given("--model", model)
    if model is None:
        raise InputError("--lowercase is about your own vocab.txt. Give that as --model.")
    return ["--model", model, "--lowercase" if lowercase else "--no-lowercase"]

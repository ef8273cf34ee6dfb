"""Which oracles a run uses: the bundled ones, a folder, or those of the user's own model."""

from pathlib import Path
from typing import TYPE_CHECKING

from tokcert.console.errors import InputError
from tokcert_tools.commands.options import given, say

if TYPE_CHECKING:
    from tokcert.judging.run import Run

# The first note of the oracles that `--model` gives, from release 0.1.0 on.
_ABOUT_ONE_MODEL = ("This is about your own model ", "This is about the stock model ")


def choose_oracles(
    oracles: Path | None, model: str | None, lowercase: bool | None, pattern: str | None, sweep: str
) -> tuple[Path | None, list[str]]:
    """The folder, and the arguments that choose it again."""
    arguments = model_arguments(model, lowercase, pattern)
    if model is None:
        return oracles, given("--oracles", oracles)
    if oracles:
        raise InputError("--oracles hold their own models. Give either --oracles or --model.")

    from tokcert_generator.own_model.cache import cached_oracles
    from tokcert_generator.own_model.model import open_model

    with open_model(model, lowercase, pattern) as own:
        return cached_oracles(own, edges_only=sweep != "full", announce=say), arguments


def try_faults_on_own_model(run: "Run") -> None:
    """Gives diagnosis what the bundled oracles have recorded. A run that passes pays nothing."""
    from tokcert.suite.suite import FAULTS

    manifest = run.suite.manifest
    is_own_model = any(note.startswith(_ABOUT_ONE_MODEL) for note in manifest.get("notes", ()))
    has_wrong_answers = any(failure.aspect != "load" for failure in run.results.failures)
    if run.interrupted or FAULTS in manifest["files"] or not (is_own_model and has_wrong_answers):
        return

    from tokcert_generator.own_model.faults import faults_on_failing_models

    run.suite.live_faults = faults_on_failing_models(run)


def model_files(model: str | None) -> list[Path]:
    if model is None:
        return []
    from tokcert_generator.own_model.source import local_files

    return local_files(model)


def model_arguments(model: str | None, lowercase: bool | None, pattern: str | None) -> list[str]:
    if model is None and lowercase is not None:
        raise InputError("--lowercase is about your own vocab.txt. Give that as --model.")
    if model is None and pattern is not None:
        raise InputError("--pattern is about your own rank file. Give that as --model.")
    casing = [] if lowercase is None else ["--lowercase" if lowercase else "--no-lowercase"]
    return [*given("--model", model), *casing, *given("--pattern", pattern)]

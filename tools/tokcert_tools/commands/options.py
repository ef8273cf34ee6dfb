"""Options that several commands share."""

import sys
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from tokcert.console.errors import InputError

_A_DAY = 86_400


class Level(str, Enum):
    core = "core"
    exact = "exact"


class Sweep(str, Enum):
    edges = "edges"
    full = "full"
    none = "none"


def _seconds(value: float) -> float:
    if not 0 < value <= _A_DAY:
        raise typer.BadParameter(f"give more than 0 and at most {_A_DAY} seconds.")
    return value


AdapterName = Annotated[
    str | None,
    typer.Argument(
        metavar="NAME | module:Class | -- COMMAND...",
        help="reference, tokenizers, sentencepiece, tiktoken or another installed adapter; a "
        "Python class, in a module or a .py file; or a command that speaks the protocol.",
        show_default=False,
    ),
]
LevelOption = Annotated[Level, typer.Option(help="exact also asks for upstream's accidents.")]
Jobs = Annotated[int, typer.Option(min=1, max=256, help="Adapter processes at once.")]
LoadTimeout = Annotated[
    float, typer.Option(callback=_seconds, help="Seconds to start, or to load a model.")
]
Lowercase = Annotated[
    bool | None,
    typer.Option(
        "--lowercase/--no-lowercase", help="For a vocab.txt in --model.", show_default=False
    ),
]
ModelSource = Annotated[
    str | None,
    typer.Option(metavar="FILE|DIR|HUB_ID", help="Your own model. Needs the generate extra."),
]
Oracles = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Other oracles than the bundled ones.")
]
Pattern = Annotated[
    str | None,
    typer.Option(metavar="NAME|REGEX", help="The split pattern of a rank file in --model."),
]
Python = Annotated[
    str | None, typer.Option(metavar="PATH", help="Run a Python adapter under this interpreter.")
]
Timeout = Annotated[float, typer.Option(callback=_seconds, help="Seconds for one request.")]


@dataclass(frozen=True)
class AdapterChoice:
    command: list[str]
    arguments: list[str]
    """How the user named it, for a command line that runs it again."""


def choose_adapter(context: typer.Context, name: str | None, python: str | None) -> AdapterChoice:
    from tokcert.protocol.launching import python_command

    command = context.obj
    if bool(name) == bool(command):
        raise InputError("Give one adapter: a name, module:Class, or a command after `--`.")
    if name:
        return AdapterChoice(python_command(name, python), [*given("--python", python), name])
    if python:
        raise InputError("--python is for a Python adapter. Put the interpreter in the command.")
    return AdapterChoice(command, ["--", *command])


def given(flag: str, value: object) -> list[str]:
    return [] if value is None else [flag, str(value)]


def say(message: object) -> None:
    """To stderr, with nothing in it that a terminal would act on."""
    from tokcert.reports.wording import visible

    print("\n".join(map(visible, str(message).split("\n"))), file=sys.stderr)

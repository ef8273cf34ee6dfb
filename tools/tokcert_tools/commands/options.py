"""Options that several commands share."""

import sys
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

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
        help="reference, tokenizers, transformers, sentencepiece, tiktoken, llama.cpp or another "
        "adapter; a Python class, in a module or a .py file; or a command that speaks the "
        "protocol.",
        show_default=False,
    ),
]
LevelOption = Annotated[Level, typer.Option(help="exact also asks for upstream's accidents.")]
Converted = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE|DIR", help="A conversion of --model, for the adapter to load instead."
    ),
]
Url = Annotated[
    str | None,
    typer.Option(
        "--url",
        metavar="URL",
        help="A running llama-server, vLLM or text-embeddings-inference, as the adapter. "
        "Its key goes in TOKCERT_API_KEY.",
    ),
]
Jobs = Annotated[int, typer.Option(min=1, max=256, help="Adapter processes at once.")]
LoadTimeout = Annotated[
    float, typer.Option(callback=_seconds, help="Seconds to start, or to load a model.")
]
Lowercase = Annotated[
    bool | None,
    typer.Option("--lowercase/--no-lowercase", help="For a model's vocab.txt.", show_default=False),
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
    typer.Option(metavar="NAME|REGEX", help="The split pattern of a model's rank file."),
]
Python = Annotated[
    str | None, typer.Option(metavar="PATH", help="Run a Python adapter under this interpreter.")
]
ServedModel = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="With --url: the server's name for the model."),
]
Timeout = Annotated[float, typer.Option(callback=_seconds, help="Seconds for one request.")]
Json = Annotated[list[Path] | None, typer.Option(metavar="F", help="Write the report.")]
Junit = Annotated[list[Path] | None, typer.Option(metavar="F", help="Write JUnit XML.")]
Markdown = Annotated[list[Path] | None, typer.Option(metavar="F", help="Write Markdown.")]
Html = Annotated[list[Path] | None, typer.Option(metavar="F", help="Write a web page.")]


def given(flag: str, value: object) -> list[str]:
    return [] if value is None else [flag, str(value)]


def say(message: object) -> None:
    """To stderr, with nothing in it that a terminal would act on."""
    from tokcert.console.text import visible

    print("\n".join(map(visible, str(message).split("\n"))), file=sys.stderr)

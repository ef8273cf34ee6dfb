"""What `run` and `compare` judge: an adapter or a server, and the copy of a model that it holds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from tokcert.console.errors import InputError
from tokcert_tools.commands.options import given, say
from tokcert_tools.commands.oracle_choice import model_files, overrides_in

if TYPE_CHECKING:
    from tokcert.engines.server import Server
    from tokcert.protocol.process import Connection
    from tokcert_generator.converted.copy import Copy


@dataclass(frozen=True)
class Subject:
    connect: Callable[[], "Connection"]
    arguments: list[str]
    """How the user named it, for a command line that runs it again."""
    files: list[Path]
    """Those that it may read, with the model's."""
    server: "Server | None" = None


def choose_subject(context: typer.Context) -> Subject:
    from tokcert.protocol.launching import python_command
    from tokcert.protocol.process import Process
    from tokcert.reports.outputs import files_named_by

    name, python, url, model, converted = (
        context.params[key] for key in ("adapter", "python", "url", "model", "converted")
    )
    command = context.obj
    if [bool(name), bool(command), url is not None].count(True) != 1:
        raise InputError("Give one adapter: a name, module:Class, a command after `--`, or --url.")
    if python and not name:
        raise InputError("--python is for a Python adapter. Put the interpreter in the command.")
    if model is None and (converted or url is not None):
        flag = "--converted" if converted else "--url"
        raise InputError(f"{flag} is judged by the original model's answers. Give that as --model.")
    arguments = given("--converted", converted)
    files = [*model_files(model), *([Path(converted)] if converted else [])]
    if url is not None:
        from tokcert.engines.server import Server

        server = Server.find(url, context.params["timeout"])
        return Subject(server.connect, [*arguments, "--url", url], files, server)
    arguments += [*given("--python", python), name] if name else ["--", *command]
    command = python_command(name, python) if name else command
    return Subject(partial(Process, command), arguments, [*files, *files_named_by(command)])


@contextmanager
def copy_held_by(subject: Subject, context: typer.Context) -> Iterator["Copy | None"]:
    """None if the adapter loads the model itself. Says at once how the vocabularies differ."""
    converted = context.params["converted"]
    if not (converted or subject.server):
        yield None
        return
    from tokcert_generator.converted.copy import open_copy

    model, path = context.params["model"], Path(converted) if converted else None
    with open_copy(model, path, subject.server, overrides_in(context)) as copy:
        if copy.info:
            say("\n".join(copy.info["differences"]))
        yield copy

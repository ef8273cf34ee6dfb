"""The `tokcert` command: its subcommands, and how errors become exit codes."""

import importlib
import io
import signal
import sys
import traceback
from collections.abc import Sequence

import typer

from tokcert.console.errors import AdapterDidNotStart, InputError
from tokcert.console.exit_codes import BAD_INPUT, INTERRUPTED, OUR_BUG, TOO_LITTLE
from tokcert_tools.commands.options import say

# Each is a function of that name, or a typer `app`, in the module of that name under `commands`.
COMMANDS = (
    "run",
    "serve",
    "generate",
    "compare",
    "faults",
    "list",
    "explain",
    "init",
    "diff",
    "matrix",
    "export",
    "adr",
    "models",
)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    # click would swallow the `--`, and with it the difference between a name and a command.
    split = arguments.index("--") if "--" in arguments else len(arguments)
    adapter_command = arguments[split + 1 :] if "--" in arguments else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A cancelled CI job gets the same clean-up as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _application(arguments[:1])(arguments[:split], prog_name="tokcert", obj=adapter_command)
    except SystemExit as stop:
        return int(stop.code or 0)
    except InputError as error:
        say(error)
        return BAD_INPUT
    except AdapterDidNotStart as error:
        say(error)
        return TOO_LITTLE
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        traceback.print_exc()
        print("This is a bug in tokcert, not in your tokenizer. Please report it.", file=sys.stderr)
        return OUR_BUG
    return 0


def _application(wanted: list[str]) -> typer.Typer:
    application = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    application.callback()(_root)
    for name in [name for name in wanted if name in COMMANDS] or COMMANDS:
        module = importlib.import_module(f"tokcert_tools.commands.{name}")
        if hasattr(module, "app"):
            application.add_typer(module.app, name=name)
        else:
            application.command(name)(getattr(module, f"{name}_", None) or getattr(module, name))
    return application


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"tokcert {version('tokcert')}")
        raise typer.Exit


def _root(
    version: bool = typer.Option(False, "--version", callback=_print_version, is_eager=True),
) -> None:
    """The conformance suite for subword tokenizers."""

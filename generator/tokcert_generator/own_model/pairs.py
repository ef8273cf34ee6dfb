"""Opening two models at once, of which the second is on trial."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tokcert.formats import format_named
from tokcert.formats.format import Options
from tokcert_generator.own_model.model import OwnModel, open_model
from tokcert_generator.own_model.source import find_source


@contextmanager
def open_pair(
    first: str, second: str | None, overrides: Options, *, first_is_on_trial: bool = False
) -> Iterator[tuple[OwnModel, OwnModel | None]]:
    """A flag such as `--pattern` is about whichever of the two has that option."""
    of_second = _taken_by(second, overrides)
    of_first = {name: one for name, one in overrides.items() if name not in of_second}
    with ExitStack() as stack:
        other = stack.enter_context(open_whole(second, of_second)) if second else None
        opening = open_whole if first_is_on_trial else open_model
        yield stack.enter_context(opening(first, of_first | _taken_by(first, overrides))), other


@contextmanager
def open_whole(given: str, overrides: Options) -> Iterator[OwnModel]:
    """A model on trial may be a GGUF, and no file of it is passed over."""
    with open_model(given, overrides, takes_gguf=True) as own:
        for error in own.unreadable:
            raise error
        yield own


def _taken_by(given: str | None, overrides: Options) -> dict[str, object]:
    formats = find_source(given).files if overrides and given and Path(given).exists() else {}
    options = {name for one in formats for name in format_named(one).options}
    return {name: value for name, value in overrides.items() if name in options}

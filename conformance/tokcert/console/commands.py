"""A command line, as the user's shell would take it."""

import shlex
from collections.abc import Sequence


def command_line(words: Sequence[str]) -> str:
    return shlex.join(words)

"""Errors that end a command with a message instead of a traceback."""


class InputError(Exception):
    """Bad usage or a bad file. The message names the place, the cause and the way out."""


class AdapterDidNotStart(Exception):
    """The adapter did not answer `hello`."""


def gist(error: Exception) -> str:
    """A library's error, short enough to go inside a sentence."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__

"""Errors that end a command with a message instead of a traceback."""


class InputError(Exception):
    """Bad usage or a bad file. The message names the place, the cause and the way out."""


class NeverStarted(Exception):
    """The adapter did not answer `hello`."""

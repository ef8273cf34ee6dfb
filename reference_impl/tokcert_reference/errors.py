"""The errors that the reference raises."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")


class ModelError(ValueError):
    """A file or vocabulary is broken, or is over a load limit."""


class MissingUnknownTokenError(ModelError):
    """A vocabulary lacks the token that stands for what it cannot spell."""


class MergeSizeError(ModelError):
    """A merge is too short for the prefix or too long for the vocabulary: upstream panics."""


class InputError(ValueError):
    """A tokenizer has no answer for this text or these ids, and upstream has none either."""


class UnsupportedError(NotImplementedError):
    """Upstream may have an answer, but the reference does not reproduce it."""


def refuse_surrogates(text: str) -> None:
    if lone := _SURROGATE.search(text):
        raise InputError(
            f"U+{ord(lone[0]):04X} at index {lone.start()} is a lone surrogate, "
            "which this tokenizer cannot take: remove or replace it"
        )

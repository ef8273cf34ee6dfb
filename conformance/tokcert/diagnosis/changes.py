"""What an experiment showed to be changed, and how to say it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

from tokcert.console.text import first_difference, quoted, quoted_bytes
from tokcert.diagnosis.cause import Component
from tokcert.diagnosis.stages import UNKNOWN
from tokcert.suite.characters import Characters

Items = TypeVar("Items", bound=Sequence[Any])

_PIECES_SHOWN = 6


class Change(NamedTuple):
    components: tuple[Component, ...]
    """The one that the experiments point to, and then any that they cannot rule out."""
    kind: str
    """What happens, such as `drops`."""
    subject: str
    """To what, such as a class of characters."""
    words: str
    """A sentence about the example, to follow `your tokenizer`."""


def edit(before: Items, after: Items) -> tuple[Any, Any]:
    """What is taken out and what is put in, between the parts that both start and end with."""
    start = first_difference(before, after)
    end = first_difference(before[start:][::-1], after[start:][::-1])
    return before[start : len(before) - end], after[start : len(after) - end]


def verb_of(removed: Sequence[Any], inserted: Sequence[Any]) -> str:
    return "turns" if removed and inserted else "drops" if removed else "adds"


def edit_in_words(removed: str, inserted: str) -> str:
    old, new = (quoted(one, has_bytes=True) for one in (removed, inserted))
    if removed and inserted:
        return f"turns {old} into {new}"
    return f"drops {old}" if removed else f"adds {new}"


def quoted_pieces(pieces: Sequence[bytes]) -> str:
    more = f" and {len(pieces) - _PIECES_SHOWN:,} more" if len(pieces) > _PIECES_SHOWN else ""
    shown = (
        "<unknown>" if one.strip() == UNKNOWN else quoted_bytes(one)
        for one in pieces[:_PIECES_SHOWN]
    )
    return " ".join(shown) + more or "nothing"


def classes_of(text: str, characters: Characters) -> str:
    """As fine as rules tell characters apart."""
    categories = (characters[ord(one)].category for one in set(text) if not one.isspace())
    classes = {category if category[0] in "CM" else category[0] for category in categories}
    classes |= {"space" if one == " " else "whitespace" for one in text if one.isspace()}
    return " ".join(sorted(classes))

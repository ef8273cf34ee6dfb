"""Where two prompts, or two lists of ids, first part, and how to say it."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from tokcert.console.text import first_difference, quoted
from tokcert.diagnosis.changes import edit, quoted_pieces, verb_of
from tokcert.protocol.replies import AdapterError

_WORD = re.compile(r"\w+|.", re.DOTALL)
_WORDS_ALIGNED = 40
_NUMBERS_AND_PATHS = re.compile(r"\S*[/\\]\S*|\d+")

Spell = Callable[[Sequence[int]], list[bytes]]


class Parting(NamedTuple):
    signature: tuple[str, str, str]
    """What happens, what is lost and what comes instead. Failures that share one are joined."""
    words: str
    """To follow `your engine`."""
    place: int | None = None
    """In the right prompt."""

    @property
    def is_in_encoding(self) -> bool:
        return self.signature[0] == "encodes"


def of_error(error: AdapterError, *, is_at_load: bool) -> Parting:
    first_line = _NUMBERS_AND_PATHS.sub("", error.message.partition("\n")[0])
    signature = error.kind, "", " ".join(first_line.split())
    return Parting(signature, "does not load the template." if is_at_load else "gives no prompt.")


def of_token_in_front(token: str) -> Parting:
    """A server shows the BOS that it adds as a part of the prompt."""
    return Parting(
        ("encodes", "adds", ""), f"has the right prompt, and adds {quoted(token)} before it."
    )


def of_answers(expected: Any, actual: Any, spell: Spell, *, is_prompt_right: bool) -> Parting:
    """Without a prompt to go by, ids are judged by the text that they spell."""
    if expected is None:
        return Parting(("accepts", "", ""), "gives a prompt where the template refuses.")
    if isinstance(expected, str):
        return _of_prompts(expected, actual, "prints")
    right, wrong = (b"".join(spell(ids)).decode(errors="replace") for ids in (expected, actual))
    lost, gained = edit(expected, actual)
    is_at_an_end = actual[len(gained) :] == expected or actual[: len(expected)] == expected
    has_one_more = not lost and len(gained) == 1 and is_at_an_end and len(spell(gained)[0]) > 1
    if not (is_prompt_right or right == wrong or has_one_more):
        return _of_prompts(right, wrong, "gives ids that spell")
    verb = verb_of(lost, gained)
    what = {
        "turns": f"gives {quoted_pieces(spell(gained))} for {quoted_pieces(spell(lost))}",
        "drops": f"leaves out {quoted_pieces(spell(lost))}",
        "adds": f"adds {quoted_pieces(spell(gained))}",
    }[verb]
    return Parting(("encodes", verb, ""), f"has the right prompt, and {what} as it encodes that.")


def _of_prompts(expected: str, actual: str, verb: str) -> Parting:
    right, wrong = _WORD.findall(expected), _WORD.findall(actual)
    start = first_difference(right, wrong)
    place = sum(map(len, right[:start]))
    right, wrong = (side[start : start + _WORDS_ALIGNED] for side in (right, wrong))
    _, _, right_end, _, wrong_end = SequenceMatcher(None, right, wrong).get_opcodes()[0]
    lost, gained = "".join(right[:right_end]), "".join(wrong[:wrong_end])
    words = f"{verb} {_shown(gained)} where upstream prints {_shown(lost)}."
    return Parting((verb_of(lost, gained), lost, gained), words, place)


def _shown(text: str) -> str:
    return quoted(text) if text else "nothing"

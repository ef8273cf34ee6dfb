"""Making a text smaller and plainer, while it still shows the same kind of difference."""

from collections.abc import Callable, Iterable, Iterator

from tokcert.suite.characters import Characters

FirstThatHolds = Callable[[Iterable[str]], str | None]
"""The first of some texts that still shows the difference. It may stop looking."""

_SHORT = 12
# Beside the letter a, a character is only replaced by one of its own category.
_PLAIN = "abA0 .-()+$^_\né中ΣσÉ\u0301\u093e\u200b\xa0\x01²€©😀\ue000\u0378"


def shrink(text: str, first_that_holds: FirstThatHolds) -> str:
    """Never to the empty text, which ports get wrong for reasons of its own."""
    size = len(text) // 2
    while size:
        if (smaller := first_that_holds(_without_a_stretch(text, size))) is None:
            size //= 2
        else:
            text, size = smaller, min(size, len(smaller) // 2)
    # Tokens regroup when a character goes, so a part may show what no single deletion does.
    while 1 < len(text) <= _SHORT and (smaller := first_that_holds(_parts(text))):
        text = smaller
    return text


def simplify(text: str, first_that_holds: FirstThatHolds, characters: Characters) -> str:
    """So that the same bug, met in two documents, mostly ends as the same text."""
    for at in range(len(text) if len(text) <= _SHORT else 0):
        category = characters[ord(text[at])].category
        plainer = [one for one in _PLAIN.partition(text[at])[0] if one.isascii() or text[at] > "~"]
        fitting = (
            one for one in plainer if one == "a" or characters[ord(one)].category == category
        )
        text = first_that_holds([text[:at] + one + text[at + 1 :] for one in fitting]) or text
    return text


def _without_a_stretch(text: str, size: int) -> Iterator[str]:
    starts = range(0, len(text), size)
    yield from filter(None, (text[:start] + text[start + size :] for start in starts))


def _parts(text: str) -> list[str]:
    spans = [(start, stop) for stop in range(len(text) + 1) for start in range(stop)]
    kept = [text[start:stop] for start, stop in spans]
    cut = [text[:start] + text[stop:] for start, stop in spans]
    return sorted((one for one in dict.fromkeys(kept + cut) if one and one != text), key=len)

"""The general-purpose normalizers."""

from collections.abc import Iterable

from tokcert_reference import unicode
from tokcert_reference.errors import UnsupportedError
from tokcert_reference.regex import patterns
from tokcert_reference.regex.patterns import Pattern
from tokcert_reference.rules import implements
from tokcert_reference.text import alignment
from tokcert_reference.unicode import classes, ranges
from tokcert_reference.unicode.ranges import Ranges

NMT_DROPPED: Ranges = (
    *((0x01, 0x08), (0x0B, 0x0B), (0x0E, 0x1F)),
    *((0x7F, 0x7F), (0x8F, 0x8F), (0x9F, 0x9F)),
)
NMT_SPACES = "\t\n\f\r\u1680\u200b\u200c\u200d\u200e\u200f\u2028\u2029\u2581\ufeff\ufffd"


class Normalizer:
    """Changes nothing. Each real normalizer overrides `normalize`."""

    drops_surrogates = False
    # Can start a text with a character of no width, which upstream's next rewrite trips over.
    loses_alignment = False

    @implements("0222.none")
    def normalize(self, text: str) -> str:
        return text


def require_alignment(normalizer: Normalizer) -> None:
    if normalizer.loses_alignment:
        raise UnsupportedError(
            "the reference does not normalize further after an empty Prepend, or after a Replace "
            "that can insert at an empty match: upstream then fails or garbles the text"
        )


class Sequence(Normalizer):
    def __init__(self, steps: Iterable[Normalizer]) -> None:
        self.steps = list(steps)
        self.drops_surrogates = bool(self.steps) and self.steps[0].drops_surrogates
        self.loses_alignment = any(step.loses_alignment for step in self.steps)
        for step in self.steps[:-1]:
            require_alignment(step)

    @implements("0222.sequence")
    def normalize(self, text: str) -> str:
        for step in self.steps:
            text = step.normalize(text)
        return text


class Replace(Normalizer):
    def __init__(self, pattern: Pattern, content: str) -> None:
        self.pattern, self.content = pattern, content
        self.loses_alignment = pattern.may_be_empty and bool(content)

    @implements("0222.replace")
    def normalize(self, text: str) -> str:
        return self.pattern.replace(text, self.content)


class DropSurrogates(Replace):
    drops_surrogates = True

    def __init__(self) -> None:
        super().__init__(patterns.any_of(classes.SURROGATES), "")


class Lowercase(Normalizer):
    def __init__(self) -> None:
        self.table = classes.lowercase_table()

    @implements("0222.lowercase")
    def normalize(self, text: str) -> str:
        return text.translate(self.table)


class Prepend(Normalizer):
    def __init__(self, prefix: str) -> None:
        self.prefix, self.loses_alignment = prefix, not prefix

    @implements("0222.prepend")
    def normalize(self, text: str) -> str:
        return alignment.prepend(text, self.prefix) if text else text


class Strip(Normalizer):
    def __init__(self, *, left: bool, right: bool) -> None:
        spaces = ranges.characters(classes.whitespace())
        self.left, self.right = (spaces if left else ""), (spaces if right else "")

    @implements("0222.strip")
    def normalize(self, text: str) -> str:
        start = len(text) - len(text.lstrip(self.left))
        end = max(start, len(text.rstrip(self.right)))
        return alignment.splice(text, [(0, start, ""), (end, len(text), "")])


class StripAccents(Normalizer):
    """Drops marks of all three kinds, and decomposes nothing."""

    def __init__(self) -> None:
        self.table = dict.fromkeys(ranges.code_points(self.marks()))

    def marks(self) -> Ranges:
        return unicode.database(classes.NORMALIZATION_VERSION).category("M")

    @implements("0222.strip-accents")
    def normalize(self, text: str) -> str:
        return text.translate(self.table)


class Nmt(Normalizer):
    def __init__(self) -> None:
        self.table = dict.fromkeys(ranges.code_points(NMT_DROPPED), "")
        self.table.update(dict.fromkeys(map(ord, NMT_SPACES), " "))

    @implements("0222.nmt")
    def normalize(self, text: str) -> str:
        return text.translate(self.table)

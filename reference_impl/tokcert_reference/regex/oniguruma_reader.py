"""Reads the parts of an Oniguruma pattern that stand for one character."""

import re
from collections.abc import Callable

from tokcert_reference.errors import ModelError, UnsupportedError
from tokcert_reference.regex import oniguruma_classes
from tokcert_reference.rules import implements
from tokcert_reference.unicode import ranges
from tokcert_reference.unicode.ranges import Ranges

# \b gets here only from inside brackets.
ESCAPES = {"t": 9, "n": 10, "v": 11, "f": 12, "r": 13, "a": 7, "b": 8, "e": 27}
_HEX = "[0-9A-Fa-f]"
_CODE_POINT = rf"\\(?:x\{{({_HEX}{{1,8}})\}}|u({_HEX}{{4}})|x([0-7]{_HEX}))"


class Reader:
    @implements(
        "0249.contractions",
        "0249.leading-character",
        "0249.marks",
        "0249.cased-words",
        "0249.digits",
        "0249.line-breaks-after-punctuation",
        "0249.line-breaks",
        "0249.whitespace-class",
    )
    def __init__(self, pattern: str) -> None:
        """A published pattern needs no code of its own: it is read as it is written."""
        self.pattern, self.position = pattern, 0

    def at_end(self) -> bool:
        return self.position == len(self.pattern)

    def sees(self, syntax: str) -> re.Match[str] | None:
        return re.compile(syntax).match(self.pattern, self.position)

    def take(self, syntax: str) -> re.Match[str] | None:
        if match := self.sees(syntax):
            self.position = match.end()
        return match

    def broken(self, cause: str) -> ModelError:
        return ModelError(f"the pattern {self.pattern!r} is broken: {cause}")

    def unsupported(self, what: str) -> UnsupportedError:
        return UnsupportedError(f"the reference does not translate {what} in {self.pattern!r}")

    def character(self) -> int:
        if number := self.take(_CODE_POINT):
            point = int(number[1] or number[2] or number[3], 16)
            if point > ranges.LAST:
                raise self.unsupported(f"{number[0]}, which is not a code point,")
            return point
        if escape := self.take(r"\\([0-9A-Za-z])"):
            if escape[1] not in ESCAPES:
                raise self.unsupported(f"the escape {escape[0]}")
            return ESCAPES[escape[1]]
        if plain := self.take(r"(?s)\\(.)|([^\\])"):
            return ord(plain[1] or plain[2])
        raise self.broken("it ends too soon")

    def named_class(self, *, in_brackets: bool) -> Ranges | None:
        members: Ranges | None
        if short := self.take(r"\\(?:([dhsw])|([DHSW]))"):
            letter = short[1] or chr(ord(short[2]) + 32)
            members = oniguruma_classes.shorthand(letter, in_brackets=in_brackets)
            negated = bool(short[2])
        elif named := self.take(r"\\([pP])\{(\^?)([^}]*)\}"):
            members = oniguruma_classes.named(named[3], in_brackets=in_brackets)
            if members is None:
                raise self.unsupported(f"the property {named[0]}")
            negated = (named[1] == "P") != bool(named[2])
        elif in_brackets and (posix := self.take(r"\[:(\^?)([^]]*):\]")):
            if posix[2] not in oniguruma_classes.POSIX_NAMES:
                raise self.unsupported(f"the class {posix[0]}")
            members, negated = oniguruma_classes.posix(posix[2]), bool(posix[1])
        else:
            return None
        return ranges.complement(members) if negated else members

    def brackets(self, widen: Callable[[Ranges], Ranges] = ranges.union) -> Ranges:
        """What follows a "[". `widen` applies before any negation."""
        negated = self.take(r"\^")
        members = self.listed_members()
        while self.take("&&"):
            if self.sees(r"\]|&&"):
                raise self.unsupported("an intersection with nothing")
            members = ranges.intersection(members, self.listed_members())
        self.take(r"\]")
        return ranges.complement(widen(members)) if negated else widen(members)

    def listed_members(self) -> Ranges:
        if self.sees("&&"):
            raise self.unsupported("an intersection with nothing")
        found = [self.member()]  # a "]" that comes first is a member
        while not self.sees(r"\]|&&"):
            found.append(self.member())
        return ranges.union(*found)

    def member(self) -> Ranges:
        range_dash = r"-(?!\]|&&)"
        members = self.named_class(in_brackets=True)
        if members is None and self.take(r"\["):
            members = self.brackets()
        if members is not None:
            if self.sees(range_dash):
                raise self.unsupported("a range that starts at a class")
            return members
        first = last = self.character()
        if self.take(range_dash):
            if self.sees(r"\["):
                raise self.unsupported("a range that ends at a class")
            last = self.character()
        if last < first:
            raise self.broken("a range ends before it starts")
        return ((first, last),)

"""What Oniguruma's named classes hold, and which characters it takes as one when ignoring case."""

import re

from tokcert_reference import unicode
from tokcert_reference.rules import implements
from tokcert_reference.unicode import classes, ranges
from tokcert_reference.unicode.ranges import Ranges

SHORTHANDS = {"d": "digit", "h": "xdigit", "s": "space", "w": "word"}
POSIX_NAMES = (
    *("alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph"),
    *("lower", "print", "punct", "space", "upper", "word", "xdigit"),
)
# Outside brackets, \w and \b use a Latin-1 table in which these are word characters too.
LATIN_1_WORD_EXTRAS = "²³¹¼½¾"
_PROPERTIES = (
    *("Alphabetic", "Default_Ignorable_Code_Point", "Emoji", "Extended_Pictographic"),
    *("Grapheme_Extend", "Join_Control", "Lowercase", "Noncharacter_Code_Point"),
    *("Uppercase", "White_Space"),
)
_ASCII_LOWERCASE = {point: point + 32 for point in range(ord("A"), ord("Z") + 1)}


def tables() -> unicode.Database:
    return unicode.database(classes.ONIGURUMA_VERSION)


@implements("0211.whitespace-class", "0224.regex-classes")
def shorthand(letter: str, *, in_brackets: bool) -> Ranges:
    """`\\d`, `\\h`, `\\s` or `\\w`."""
    members = posix(SHORTHANDS[letter])
    if letter == "w" and not in_brackets:
        return ranges.union(members, ranges.of(LATIN_1_WORD_EXTRAS))
    return members


def posix(name: str) -> Ranges:
    """`[[:name:]]`."""
    data = tables()
    letters, spaces = data.property("Alphabetic"), data.property("White_Space")
    if name in ("graph", "print"):
        visible = ranges.complement(ranges.union(spaces, data.category("Cc", "Cs", "Cn")))
        return visible if name == "graph" else ranges.union(visible, data.category("Zs"))
    parts = {
        "alnum": (letters, data.category("Nd")),
        "alpha": (letters,),
        "ascii": (((0, 0x7F),),),
        "blank": (data.category("Zs"), ranges.of("\t")),
        "cntrl": (data.category("Cc"),),
        "digit": (data.category("Nd"),),
        "lower": (data.property("Lowercase"),),
        "punct": (data.category("P", "S"),),
        "space": (spaces,),
        "upper": (data.property("Uppercase"),),
        "word": (letters, data.category("M", "Nd", "Pc")),
        "xdigit": (ranges.of("0123456789ABCDEFabcdef"),),
    }
    return ranges.union(*parts[name])


@implements("0224.regex-classes")
def named(name: str, *, in_brackets: bool) -> Ranges | None:
    """`\\p{name}`, or None if the reference has no such table."""
    data, key = tables(), _loose(name)
    if key == "punct":
        return data.category("P")
    if key == "word":
        return shorthand("w", in_brackets=in_brackets)
    if key in POSIX_NAMES:
        return posix(key)
    if key == "any":
        return ranges.EVERYTHING
    for long, short in unicode.category_names().items():
        if key in (_loose(long), _loose(short)):
            return data.category(*(("Lu", "Ll", "Lt") if short == "LC" else (short,)))
    for long, short in unicode.script_names().items():
        if key in (_loose(long), _loose(short)):
            return data.scripts.get(long)
    return next((data.property(each) for each in _PROPERTIES if key == _loose(each)), None)


@implements("0224.regex-classes")
def with_other_cases(members: Ranges) -> Ranges:
    """Add each character that folds to the same single character as a member."""
    folds = {point: ord(to) for point, to in tables().case_folding.items() if len(to) == 1}
    cased = {*folds, *folds.values()}
    held = set(ranges.code_points(ranges.intersection(members, ((min(cased), max(cased)),))))
    targets = {to for point, to in folds.items() if point in held or to in held}
    sources = [point for point, to in folds.items() if to in targets]
    return ranges.union(members, ranges.of([*targets, *sources]))


def long_folds() -> dict[int, str]:
    """The characters that fold to several, as U+00DF does to "ss"."""
    return {point: to for point, to in tables().case_folding.items() if len(to) > 1}


def _loose(name: str) -> str:
    return re.sub("[ _-]", "", name).translate(_ASCII_LOWERCASE)

"""Extended grapheme clusters, by the regular expression in UAX #29."""

import re

from tokcert_reference import unicode
from tokcert_reference.unicode import classes, ranges


def cluster_pattern() -> re.Pattern[str]:
    data = unicode.database(classes.GRAPHEME_VERSION)

    def members(*names: str) -> ranges.Ranges:
        return ranges.union(*(data.grapheme_breaks.get(n, data.property(n)) for n in names))

    def one(*names: str) -> str:
        return ranges.regex(members(*names))

    lead, vowel, tail = one("L"), one("V"), one("T")
    hangul = f"{lead}*(?:{vowel}+|{one('LV')}{vowel}*|{one('LVT')}){tail}*|{lead}+|{tail}+"
    flag = one("Regional_Indicator") * 2
    picture, consonant = one("Extended_Pictographic"), one("InCB_Consonant")
    emoji = f"{picture}(?:{one('Extend')}*{one('ZWJ')}{picture})*"
    link = f"{one('InCB_Extend')}*{one('InCB_Linker')}{one('InCB_Extend', 'InCB_Linker')}*"
    conjunct = f"{consonant}(?:{link}{consonant})+"
    controls = ("Control", "CR", "LF")
    base = ranges.regex(ranges.complement(members(*controls)))
    core = f"(?:{hangul}|{flag}|{emoji}|{conjunct}|{base})"
    marks = one("Extend", "ZWJ", "SpacingMark", "E_Modifier")  # the last is Unicode 9's and 10's
    return re.compile(f"\r\n|{one(*controls)}|{one('Prepend')}*{core}{marks}*")

"""unicode.json: a label for every code point, and the edges that the default sweep takes."""

from itertools import chain
from typing import Any

from tokcert.suite.sweeps import CODE_POINTS, SURROGATES
from tokcert.swapping.readings import NONCHARACTERS
from tokcert_reference.unicode import VERSIONS, Database, database, ranges
from tokcert_reference.unicode.ranges import Ranges

# UAX #31's recommended scripts: those in everyday use.
_LIVING_SCRIPTS = frozenset(
    (
        *("Arabic", "Armenian", "Bengali", "Bopomofo", "Common", "Cyrillic", "Devanagari"),
        *("Ethiopic", "Georgian", "Greek", "Gujarati", "Gurmukhi", "Han", "Hangul", "Hebrew"),
        *("Hiragana", "Inherited", "Kannada", "Katakana", "Khmer", "Lao", "Latin", "Malayalam"),
        *("Myanmar", "Oriya", "Sinhala", "Tamil", "Telugu", "Thaana", "Thai", "Tibetan"),
    )
)
_ASCII: Ranges = ((0, 0x7F),)
_EVERYDAY: Ranges = ((0, 0xFFFF), (0x1F1E6, 0x1FAFF))  # The BMP, and the emoji.
# Latin-1, and the blocks whose members the normalizers list one by one.
_TAKEN_WHOLE: Ranges = ((0, 0xFF), (0x2000, 0x206F), (0x2581, 0x2581), (0xFFF9, 0xFFFF))
_UTF8_LENGTHS: Ranges = ((0x80, 0x7FF),)
# Where BERT's two sources start and end their ideographs.
_IDEOGRAPH_BLOCKS: Ranges = (
    *((0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x2A6DF)),
    *((0x2A700, 0x2B73F), (0x2B740, 0x2B81F), (0x2B820, 0x2B91F), (0x2B920, 0x2CEAF)),
    (0x2F800, 0x2FA1F),
)


def unicode_document() -> dict[str, Any]:
    newest = database(VERSIONS[-1])
    return {"unicode": newest.version, "edges": _edges(newest), "runs": _runs(newest)}


def _edges(newest: Database) -> list[int]:
    classes = [
        *(members for version in VERSIONS for members in database(version).categories.values()),
        *(newest.property(name) for name in ("White_Space", "Alphabetic")),
        *newest.scripts.values(),
        *(members for name, members in newest.grapheme_breaks.items() if name not in ("LV", "LVT")),
        newest.has_lowercase(),
        newest.has_decomposition(),
        newest.has_decomposition(compatibility=True),
        newest.has_combining_class(),
        *(_UTF8_LENGTHS, NONCHARACTERS, _IDEOGRAPH_BLOCKS),
    ]
    edges = {end for first, last in chain(*classes) for end in (first - 1, first, last, last + 1)}
    edges.update(ranges.code_points(_TAKEN_WHOLE))
    return sorted(edge for edge in edges if 0 <= edge < CODE_POINTS and edge not in SURROGATES)


def _runs(newest: Database) -> list[list[Any]]:
    tables = (newest.categories, newest.ages, newest.scripts)
    spans = chain(_ASCII, _EVERYDAY, *(members for table in tables for members in table.values()))
    firsts = sorted({end for first, last in spans for end in (first, last + 1)} - {CODE_POINTS})
    return [[first, *_label(newest, first)] for first in firsts]


def _label(newest: Database, point: int) -> tuple[str, str, str, int]:
    category, script = newest.category_of(point), newest.script_of(point)
    if category == "Cn":
        return category, "", script, 3
    is_living = script in _LIVING_SCRIPTS and ranges.contains(_EVERYDAY, point)
    severity = 0 if ranges.contains(_ASCII, point) else 1 if is_living else 2
    return category, newest.age_of(point) or "", script, severity

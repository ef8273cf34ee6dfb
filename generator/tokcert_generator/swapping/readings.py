"""Other valid readings of the rules, whose answers the `core` level accepts (ADR 0210)."""

from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise

from tokcert.suite.model import Model
from tokcert_generator.recording.unicode_file import NONCHARACTERS
from tokcert_generator.swapping import intended
from tokcert_generator.swapping.steps import Swaps, step, swapped
from tokcert_reference.unicode import VERSIONS, Database, database, ranges
from tokcert_reference.unicode.ranges import Ranges

UNICODE_TABLES = "0210.unicode-tables"
CJK_RANGE = "0210.cjk-range"
RIVALS = "0210.rival-user-defined"
_NEVER_ASSIGNED = ranges.union(
    NONCHARACTERS, [(0x40000, 0xDFFFF)], ranges.of([0x0378, 0xFFFE, 0x1FAE9])
)
_BERT_CATEGORY_TABLES = (
    "steps.bert.dropped_characters",
    "steps.bert.accents",
    "steps.bert.punctuation",
)
_FUTURE_CATEGORIES = ("Lo", "Lu", "Ll", "Nd", "No", "Mn", "Mc", "Po", "Pc", "So", "Cf", "Zs")


@dataclass(frozen=True)
class Reading:
    rule: str
    swaps: Swaps
    affects: Ranges
    """A text can get a new answer only if it holds one of these code points."""
    is_future: bool = False


def readings(model: Model) -> list[Reading]:
    """The order is fixed, since it decides which reading is named for an answer."""
    found = []
    is_sentencepiece = "SentencePiece" in model.components
    if "BertNormalizer" in model.components:
        unpadded = intended.UNPADDED_IDEOGRAPHS
        found.append(Reading(CJK_RANGE, intended.PAD_ALL_IDEOGRAPHS, unpadded))
    if "Precompiled" in model.components and not is_sentencepiece:
        found.append(Reading("0220.charsmap-by-grapheme", intended.LONGEST_MATCH, _not_plain()))
    if "Unigram" in model.components and is_sentencepiece:
        found += (Reading(RIVALS, one, ranges.EVERYTHING) for one in intended.USER_DEFINED)
    if not is_sentencepiece:  # a .model brings its own tables
        found += _unicode_readings()
    if "BertNormalizer" in model.components:
        found += _mixed_readings()
    return found


def with_tables(tables: Database) -> Swaps:
    return {"unicode.database": lambda version: tables}


@cache
def _unicode_readings() -> list[Reading]:
    versions = [database(version) for version in VERSIONS]
    changes = [_changes(older, newer) for older, newer in pairwise(versions)]
    ever_changed = ranges.union(*changes)
    # A code point is tried again only in the versions that changed it.
    found = [
        Reading(UNICODE_TABLES, with_tables(tables), affects)
        for tables, affects in zip(versions, [ever_changed, *changes], strict=True)
    ]
    assignable = ranges.difference(versions[-1].category("Cn"), _NEVER_ASSIGNED)
    for category in _FUTURE_CATEGORIES:
        swaps = with_tables(versions[-1].with_category(assignable, category))
        found.append(Reading(UNICODE_TABLES, swaps, assignable, is_future=True))
    return found


@cache
def _mixed_readings() -> list[Reading]:
    """One of BERT's category tables follows a newer Unicode than the rest."""
    oldest, newest = database(VERSIONS[0]), database(VERSIONS[-1])
    moved = (
        ranges.difference(members, newest.categories[name])
        for name, members in oldest.categories.items()
        if name != "Cn"
    )
    reclassified, found = ranges.union(*moved), []
    for name in _BERT_CATEGORY_TABLES:
        with swapped(with_tables(newest)):
            table = step(name)()
        found.append(Reading(UNICODE_TABLES, {name: partial(tuple, table)}, reclassified))
    return found


def _changes(older: Database, newer: Database) -> Ranges:
    """The code points that two versions describe differently."""
    changed = []
    for table in ("categories", "properties", "scripts", "grapheme_breaks"):
        before, after = getattr(older, table), getattr(newer, table)
        for name in before.keys() | after.keys():
            was, now = before.get(name, ()), after.get(name, ())
            changed += [ranges.difference(was, now), ranges.difference(now, was)]
    for table in ("lowercase", "case_folding", "canonical", "compatibility", "combining_classes"):
        differing = getattr(older, table).items() ^ getattr(newer, table).items()
        changed.append(ranges.of(point for point, _ in differing))
    return ranges.union(*changed)


@cache
def _not_plain() -> Ranges:
    """What joins a grapheme, or what a character map may replace."""
    newest = database(VERSIONS[-1])
    return ranges.union(
        *newest.grapheme_breaks.values(),
        newest.has_decomposition(compatibility=True),
        newest.has_lowercase(),
        newest.category("Z"),
        ranges.of("\u2581\ufffd"),
    )

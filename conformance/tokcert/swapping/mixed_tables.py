"""Pipelines whose steps take their Unicode tables from different versions (rule 0241.mixed-tables).

There are too many mixtures to try them all on every text. One can give a new answer only for a
code point that changed in two of a pipeline's tables, and only the versions that changed it matter.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import combinations, pairwise, product
from typing import Any

from tokcert.swapping.steps import Swaps, step, swapped
from tokcert_reference.unicode import VERSIONS, Database, database, ranges
from tokcert_reference.unicode.ranges import Ranges

Contents = Mapping[str, Ranges | Mapping[int, object]]
"""Character classes and mappings, by name."""


def _everything(data: Database) -> Contents:
    classes = ("categories", "properties", "scripts", "grapheme_breaks")
    mappings = ("lowercase", "case_folding", "canonical", "compatibility", "combining_classes")
    return {
        **{f"{kind} {name}": one for kind in classes for name, one in getattr(data, kind).items()},
        **{kind: getattr(data, kind) for kind in mappings},
    }


def _normalization(data: Database) -> Contents:
    return {"NFD": data.canonical, "NFKD": data.compatibility, "order": data.combining_classes}


def _graphemes(data: Database) -> Contents:
    properties = ("Extended_Pictographic", "InCB_Consonant", "InCB_Extend", "InCB_Linker")
    return {**data.grapheme_breaks, **{name: data.property(name) for name in properties}}


TABLES: dict[str, Callable[[Database], Contents] | None] = {
    "unicode.classes.whitespace": None,
    "unicode.classes.punctuation": None,
    "unicode.classes.numbers": None,
    "unicode.classes.word_characters": None,
    "unicode.classes.lowercase_table": None,
    "steps.bert.dropped_characters": None,
    "steps.bert.accents": None,
    "steps.normalizers.StripAccents.marks": lambda data: {"marks": data.category("M")},
    "steps.normal_forms.tables": _normalization,
    "steps.pre_tokenizers.UnicodeScripts.__init__": lambda data: data.scripts,
    "unicode.graphemes.cluster_pattern": _graphemes,
    "regex.oniguruma_classes.tables": _everything,
}
"""Each step that reads the database, with what it reads. None: it returns just that."""


def with_tables(tables: Database) -> Swaps:
    return {"unicode.database": lambda version: tables}


def changes(older: Database, newer: Database) -> Ranges:
    """The code points that two versions describe differently."""
    return _differences(_everything(older), _everything(newer))


def published_mixtures(tables: tuple[str, ...]) -> Iterator[tuple[Swaps, Ranges]]:
    """Each mixture that is worth trying, and the code points to try it on."""
    changed = [ranges.union(*_history(table)) for table in tables]
    in_two = ranges.union(*(ranges.intersection(*pair) for pair in combinations(changed, 2)))
    points_by_mixture = defaultdict(list)
    for point in ranges.code_points(in_two):
        for versions in product(*(_telling_versions(table, point) for table in tables)):
            if len(set(versions)) > 1:
                points_by_mixture[versions].append(point)
    for versions, points in sorted(points_by_mixture.items()):
        yield _mixture(dict(zip(tables, map(database, versions), strict=True))), ranges.of(points)


def future_mixtures(tables: tuple[str, ...], future: Database) -> Iterator[Swaps]:
    """Some, but not all, of the tables that a later version changes have been renewed."""
    newest = database(VERSIONS[-1])
    changed = [one for one in tables if _contents(one, newest) != _contents(one, future)]
    for count in range(1, len(changed)):
        for renewed in combinations(changed, count):
            yield _mixture({one: future if one in renewed else newest for one in tables})


def _telling_versions(table: str, point: int) -> list[str]:
    """The first version, the last, and one for each other entry that the code point has had."""
    changed_in = [
        version
        for version, changed in zip(VERSIONS[1:], _history(table), strict=True)
        if ranges.contains(changed, point)
    ]
    return [VERSIONS[0], *changed_in[:-1], VERSIONS[-1]] if changed_in else [VERSIONS[-1]]


@cache
def _history(table: str) -> list[Ranges]:
    """What each version after the first changed in the table."""
    contents = [_contents(table, database(version)) for version in VERSIONS]
    return [_with_sources(_differences(older, newer)) for older, newer in pairwise(contents)]


def _with_sources(changed: Ranges) -> Ranges:
    """A table also bears on whatever a normalizer turns into one of its changed code points."""
    sources = _sources()
    points = (point for point in ranges.code_points(changed) if point in sources)
    return ranges.union(changed, ranges.of(one for point in points for one in sources[point]))


@cache
def _sources() -> dict[int, set[int]]:
    """By code point, those that decompose or lowercase to it."""
    newest = database(VERSIONS[-1])
    sources = defaultdict(set)
    for mapping in (newest.canonical, newest.compatibility, newest.lowercase):
        for point, parts in mapping.items():
            for part in parts + parts.translate(newest.canonical):
                sources[ord(part)].add(point)
    return sources


@cache
def _contents(table: str, data: Database) -> Contents:
    if read := TABLES[table]:
        return read(data)
    return {table: _reading_from(data, table)()}


def _differences(before: Contents, after: Contents) -> Ranges:
    changed: list[Iterable[tuple[int, int]]] = []
    for name in before.keys() | after.keys():
        was: Any = before.get(name, ())
        now: Any = after.get(name, ())
        if isinstance(was, Mapping):
            changed.append(ranges.of(point for point, _ in was.items() ^ now.items()))
        elif was != now:
            changed += [ranges.difference(was, now), ranges.difference(now, was)]
    return ranges.union(*changed)


def _mixture(data_by_table: Mapping[str, Database]) -> Swaps:
    return {table: _reading_from(data, table) for table, data in data_by_table.items()}


def _reading_from(data: Database, table: str) -> Callable[..., Any]:
    def read(*arguments: Any) -> Any:
        with swapped(with_tables(data)):
            return step(table)(*arguments)

    return read

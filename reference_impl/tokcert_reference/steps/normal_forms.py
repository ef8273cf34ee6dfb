"""Unicode's four normalization forms (UAX #15)."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import groupby

from tokcert_reference import unicode
from tokcert_reference.regex import patterns
from tokcert_reference.regex.patterns import Pattern
from tokcert_reference.rules import implements
from tokcert_reference.steps.normalizers import Normalizer
from tokcert_reference.text import alignment
from tokcert_reference.text.alignment import Edit
from tokcert_reference.unicode import classes, ranges


def tables() -> unicode.Database:
    return unicode.database(classes.NORMALIZATION_VERSION)


def decompositions(*, compatibility: bool) -> dict[int, str]:
    """What each character becomes when decomposed until nothing changes."""
    return dict(_decompositions_in(tables(), compatibility))


@lru_cache(maxsize=2)
def _decompositions_in(database: unicode.Database, compatibility: bool) -> Mapping[int, str]:
    table = {**database.canonical, **(database.compatibility if compatibility else {})}
    changed = table
    while changed:
        deeper = ((point, parts.translate(table)) for point, parts in changed.items())
        changed = {point: parts for point, parts in deeper if parts != table[point]}
        table |= changed
    return table


def combining_classes() -> Mapping[int, int]:
    return tables().combining_classes


def compositions() -> dict[str, str]:
    excluded = set(ranges.code_points(tables().property("Full_Composition_Exclusion")))
    return {pair: chr(point) for point, pair in tables().canonical.items() if point not in excluded}


class Decomposed(Normalizer):
    """NFD, or NFKD."""

    def __init__(self, *, compatibility: bool = False) -> None:
        self.table = decompositions(compatibility=compatibility)
        self.classes = {chr(point): value for point, value in combining_classes().items()}
        self.two_marks = Pattern(ranges.regex(ranges.of(combining_classes())) * 2)

    @implements("0222.nfd", "0222.nfkd")
    def normalize(self, text: str) -> str:
        quick = self.without_reordering(text)
        return apply(text, self.decompose(text)) if quick is None else quick

    def without_reordering(self, text: str) -> str | None:
        """For speed: the normal form, or None if two marks meet and may have to change places."""
        if text.isascii():
            return text
        decomposed = text.translate(self.table)
        return None if self.two_marks.occurs_in(decomposed) else decomposed

    def decompose(self, text: str) -> list[Edit]:
        edits = [
            (part, 1 if index > 0 else 0)
            for character in text
            for index, part in enumerate(self.table.get(ord(character), character))
        ]
        return self.order_marks(edits)

    def order_marks(self, edits: list[Edit]) -> list[Edit]:
        """Sort each run of marks by combining class, keeping equal ones in order."""
        ordered: list[Edit] = []
        for _, run in groupby(edits, lambda edit: edit[0] in self.classes):
            ordered += sorted(run, key=lambda edit: self.classes.get(edit[0], 0))
        return ordered


class Composed(Normalizer):
    """NFC, or NFKC."""

    def __init__(self, *, compatibility: bool = False) -> None:
        self.decomposed = Decomposed(compatibility=compatibility)
        self.pairs = compositions()
        self.unstable = patterns.any_of(self.unstable_characters())

    def unstable_characters(self) -> ranges.Ranges:
        """A text without any of these is already in the normal form."""
        canonical, composites = decompositions(compatibility=False), set(self.pairs.values())
        lost = [
            point
            for point, parts in self.decomposed.table.items()
            if chr(point) not in composites or parts != canonical[point]
        ]
        seconds = {ord(pair[1]) for pair in self.pairs}
        attaching = [point for point, parts in canonical.items() if ord(parts[0]) in seconds]
        return ranges.of([*lost, *seconds, *attaching, *map(ord, self.decomposed.classes)])

    @implements("0222.nfc", "0222.nfkc")
    def normalize(self, text: str) -> str:
        if self.is_surely_normal(text):
            return text
        return apply(text, self.compose(self.decomposed.decompose(text)))

    def is_surely_normal(self, text: str) -> bool:
        """For speed: most text has no character that normalizing could touch."""
        return not self.unstable.occurs_in(text)

    def compose(self, edits: list[Edit]) -> list[Edit]:
        result: list[Edit] = []
        starter, between = None, -1  # between: the class of the last mark since the starter
        for character, change in edits:
            own_class = self.decomposed.classes.get(character, 0)
            if starter is not None and not self.is_blocked(between, own_class):
                base, base_change = result[starter]
                if composite := self.pairs.get(base + character):
                    result[starter] = (composite, base_change + change - 1)
                    continue
            starter, between = (starter, own_class) if own_class else (len(result), -1)
            result.append((character, change))
        return result

    def is_blocked(self, class_between: int, own_class: int) -> bool:
        return class_between >= own_class


def apply(text: str, edits: list[Edit]) -> str:
    return alignment.realign(text, "".join([character for character, _ in edits]), lambda: edits)

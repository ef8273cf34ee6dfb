"""Reading a file of known failures, and finding the entry that a failure falls under."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.judging.results import Difference
from tokcert.known.pins import Pin, read_narrow_pins, read_wide_pins
from tokcert.known.scopes import Scope, narrow_scope, wide_scope
from tokcert.storage.files import parse_toml
from tokcert.storage.migrations import migrated_known_failures
from tokcert.storage.schemas import suggestion, validate
from tokcert.suite.suite import Suite
from tokcert.suite.sweeps import CODE_POINTS

_RANGE = re.compile(r"(?i)\s*U\+([0-9A-F]{1,6})(?:\s*\.\.\s*U\+([0-9A-F]{1,6}))?\s*")

Span = tuple[int, int]
"""The first code point and the last."""


@dataclass(eq=False)
class Entry:
    reason: str
    cause: str | None = None
    """A label, as `rule` is. tokcert adds only such entries, and the owner may add the others."""
    case: str | None = None
    rule: str | None = None
    """A label. Diagnosis varies with what is run, so it never decides what an entry covers."""
    spans: list[Span] = field(default_factory=list)
    """In order, and apart."""
    pins: dict[Scope, Pin] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.cause or self.case or f"{self.rule} from U+{self.spans[0][0]:04X}"

    def has_in_range(self, failure: Difference) -> bool:
        at = bisect_right(self.spans, (failure.index, CODE_POINTS))
        return failure.is_swept and at > 0 and failure.index <= self.spans[at - 1][1]


class Coverage:
    """An entry covers failures only in the scopes that it pins.

    A range comes before a case, and a case before a cause. Causes may share a scope, and then each
    pins all of its failures, since only diagnosis could tell them apart.
    """

    def __init__(self, entries: Iterable[Entry], suite: Suite) -> None:
        self._suite = suite
        self._by_scope: dict[Scope, list[Entry]] = defaultdict(list)
        for entry in sorted(entries, key=lambda entry: entry.case is not None):
            for scope in entry.pins:
                self._by_scope[scope].append(entry)

    def pins_over(self, failure: Difference) -> list[tuple[Entry, Scope]]:
        narrow = narrow_scope(failure, self._suite)
        for entry in self._by_scope.get(narrow, ()):
            if entry.case or entry.has_in_range(failure):
                return [(entry, narrow)]
        wide = wide_scope(failure)
        return [(entry, wide) for entry in self._by_scope.get(wide, ())]

    def is_shared(self, scope: Scope) -> bool:
        return sum(entry.cause is not None for entry in self._by_scope.get(scope, ())) > 1

    def sort(self, failures: Iterable[Difference]) -> dict[tuple[Entry, Scope], list[Difference]]:
        covered = defaultdict(list)
        for failure in failures:
            for pinned in self.pins_over(failure):
                covered[pinned].append(failure)
        return covered


@dataclass(frozen=True)
class KnownFailures:
    path: Path
    text: str
    entries: list[Entry]
    suite: str
    """The version of the suite that it was last updated on, and the start of its digest."""
    models: list[str] | None
    """The stock models that the port took. None until an update records them."""
    differences: list[str]
    """Those between a copy's files and the original's that may stay."""


def parse_known_failures(text: str, path: Path, suite: Suite, level: str) -> KnownFailures:
    document = parse_toml(text, path)
    validate(document, "known-failures", path)
    document = migrated_known_failures(document)
    if document["level"] != level:
        raise InputError(
            f"{path}: holds the failures at level {document['level']}, and this run is at "
            f"{level}. Run at {document['level']}, or keep a file for each level."
        )
    tables = enumerate(document.get("failure", ()))
    entries = [_entry(table, f"{path}: failure[{at}]", suite) for at, table in tables]
    return KnownFailures(
        path,
        text,
        entries,
        document["suite"],
        document.get("models"),
        document.get("differences", []),
    )


def _entry(table: dict[str, Any], place: str, suite: Suite) -> Entry:
    if table.keys() - {"reason", "pins"} not in ({"cause"}, {"case"}, {"rule", "code_points"}):
        raise InputError(f"{place}: give `cause`, or `case`, or both `rule` and `code_points`.")
    if not table["reason"].strip():
        raise InputError(f"{place}: has an empty reason. Say why this failure may stay.")
    case, rule = table.get("case"), table.get("rule")
    if rule and rule not in suite.rules and not suite.manifest.get("partial"):
        hint = suggestion(rule, suite.rules) or " Copy the id from the finding."
        raise InputError(f"{place}: no rule is named {rule!r}.{hint}")
    spans = _merged(_span(spelled, place) for spelled in table.get("code_points", ()))
    cause, spelled = table.get("cause"), table.get("pins", {})
    pins = read_wide_pins(spelled, place) if cause else read_narrow_pins(spelled, case, place)
    return Entry(table["reason"], cause, case, rule, spans, pins)


def _span(spelled: str, place: str) -> Span:
    if match := _RANGE.fullmatch(spelled):
        first, last = int(match[1], 16), int(match[2] or match[1], 16)
        if first <= last < CODE_POINTS:
            return first, last
    raise InputError(
        f"{place}: {spelled[:40]!r} is not a range of code points. Write U+0378, or "
        "U+0378..U+0379, rising and up to U+10FFFF."
    )


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        else:
            merged.append((first, last))
    return merged

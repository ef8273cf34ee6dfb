"""Bringing a file of known failures into line with a run."""

from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.diagnose import diagnose
from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.known.editing import blank_file, edit, split_entries
from tokcert.known.entries import Coverage, Entry, KnownFailures, Span, parse_known_failures
from tokcert.known.matching import counts_by_scope, is_gone
from tokcert.known.pins import Pin, pin_of, scope_of
from tokcert.reports.wording import quoted, visible
from tokcert.storage.files import read_text, write_atomically
from tokcert.suite.suite import Suite

_TO_BE_PINNED = Pin(0, "")

Diagnosed = tuple[Difference, Cause[Difference]]


def read_for_update(path: Path, suite: Suite, level: str) -> KnownFailures:
    """The file, or a blank one. One that could not be edited is refused before the run."""
    text = read_text(path) if path.exists() else ""
    known = parse_known_failures(text if text.strip() else blank_file(level), path, suite, level)
    split_entries(known)
    return known


def update(known: KnownFailures, run: Run) -> tuple[KnownFailures, str]:
    """Pins what the run exercised, and leaves the rest. Returns the new file, and what changed."""
    kept = [replace(entry, pins=dict(entry.pins)) for entry in known.entries]
    added = _make_room(kept, run)
    _pin([*kept, *added], run)
    selection = run.selection
    is_narrowed = selection.select or selection.profiles or selection.sweep == "none"
    # An entry that is yet to be pinned may be waiting for a wider run.
    edited = [
        new if new.pins or (is_narrowed and not old.pins) else None
        for old, new in zip(known.entries, kept, strict=True)
    ]
    added = [entry for entry in added if entry.pins]
    text = edit(known, edited, added)
    updated = parse_known_failures(text, known.path, run.suite, selection.level)
    if text != known.text or not (known.path.exists() and known.path.stat().st_size):
        write_atomically(known.path, text)
    pairs = zip(known.entries, edited, strict=True)
    changed = sum(new is not None and new.pins != old.pins for old, new in pairs)
    tally = f"{len(added):,} added, {changed:,} pinned again, {edited.count(None):,} removed"
    return updated, f"{known.path}: {tally}."


def _make_room(entries: list[Entry], run: Run) -> list[Entry]:
    """Gives each failure an entry with its scope, and returns the entries that this took."""
    suite, coverage = run.suite, Coverage(entries, run.suite)
    if all(map(coverage.entry_for, run.results.failures)):
        return []
    by_case = {entry.case: entry for entry in reversed(entries) if entry.case}
    # A range that the user wrote takes whatever fails in it. Others keep to their sweeps or rule.
    ranges = [(entry, {scope.case for scope in entry.pins}) for entry in entries if entry.rule]
    added: list[Entry] = []
    swept: dict[str, list[Diagnosed]] = defaultdict(list)
    for cause in diagnose(run.results, suite):
        for failure in (one for one in cause.failures if not coverage.entry_for(one)):
            scope = scope_of(failure.batch, suite)
            fitting = (
                entry
                for entry, cases in ranges
                if (not cases or scope.case in cases or entry.rule == cause.rule)
                and entry.has_in_range(failure)
            )
            if entry := next(fitting, by_case.get(scope.case)):
                entry.pins.setdefault(scope, _TO_BE_PINNED)
            elif failure.is_swept and cause.rule:
                swept[scope.case].append((failure, cause))
            else:
                entry = Entry(_reason(failure, cause), scope.case, pins={scope: _TO_BE_PINNED})
                added.append(by_case.setdefault(scope.case, entry))
    return added + _range_entries(swept, suite)


def _range_entries(swept: dict[str, list[Diagnosed]], suite: Suite) -> list[Entry]:
    """One range for each run of failures under one rule, whatever passes between them."""
    entries: dict[tuple[str | None, tuple[Span, ...]], Entry] = {}
    for diagnosed in swept.values():
        # Where the models disagree about a code point's cause, the worst cause has it.
        owners = {failure.index: cause for failure, cause in reversed(diagnosed)}
        diagnosed.sort(key=lambda pair: pair[0].index)
        spans: dict[str | None, list[Span]] = defaultdict(list)
        members: dict[str | None, list[Difference]] = defaultdict(list)
        for rule, alike in groupby(diagnosed, key=lambda pair: owners[pair[0].index].rule):
            failures = [failure for failure, _ in alike]
            spans[rule].append((failures[0].index, max(f.index + f.count - 1 for f in failures)))
            members[rule] += failures
        for rule, failures in members.items():
            reason = _reason(failures[0], owners[failures[0].index])
            entry = Entry(reason, rule=rule, spans=spans[rule])
            entry = entries.setdefault((rule, tuple(entry.spans)), entry)
            entry.pins |= {scope_of(failure.batch, suite): _TO_BE_PINNED for failure in failures}
    return list(entries.values())


def _pin(entries: list[Entry], run: Run) -> None:
    """Pins each entry to what a later run will sort under it."""
    exercised = counts_by_scope(run)
    covered = Coverage(entries, run.suite).sort(run.results.failures)
    for entry in entries:
        for scope in list(entry.pins):
            if failures := covered.get((entry, scope)):
                entry.pins[scope] = pin_of(failures)
            elif scope in exercised or is_gone(scope, run.suite):
                del entry.pins[scope]


def _reason(failure: Difference, cause: Cause[Difference]) -> str:
    if cause.fault:
        return visible(f"{cause.rule}: {cause.explanation}")
    if failure.error and failure.error.kind == "error":
        return visible(f"{cause.explanation} It said: {failure.error.message}")
    if failure.error or not cause.rule:
        return visible(cause.explanation)
    return f"Not diagnosed. The first wrong answer is for {quoted(failure.text)}."

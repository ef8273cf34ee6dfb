"""Bringing a file of known failures into line with a run."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, count

from tokcert.console.text import visible
from tokcert.diagnosis.cause import Cause
from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.known.changes import Changes
from tokcert.known.editing import edit
from tokcert.known.entries import Coverage, Entry, KnownFailures, parse_known_failures
from tokcert.known.pins import Pin, pin_of
from tokcert.known.scopes import (
    Loading,
    OnModel,
    is_gone,
    narrow_scope,
    stock_models_taken,
    wide_scope,
)
from tokcert.storage.files import write_atomically

_TO_BE_PINNED = Pin(0, "")

Diagnose = Callable[[Run], list[Cause]]


def update(known: KnownFailures, run: Run, causes_of: Diagnose) -> tuple[KnownFailures, str]:
    """Pins what the run exercised, and leaves the rest. Returns the new file, and what changed."""
    kept = [replace(entry, pins=dict(entry.pins)) for entry in known.entries]
    changes = Changes(kept, run)
    for entry in [entry for entry in kept if changes.is_fixed(entry)]:
        entry.pins.clear()
    _extend_cases_and_ranges(kept, known.entries, run)
    added = _new_entries(kept, run, causes_of)
    _pin([*kept, *added], run)
    selection = run.selection
    is_narrowed = selection.select or selection.profiles or selection.sweep == "none"
    # An entry that is yet to be pinned may be waiting for a wider run.
    edited = [
        new if new.pins or (is_narrowed and not old.pins) else None
        for old, new in zip(known.entries, kept, strict=True)
    ]
    taken = dict.fromkeys(known.models or (), True) | stock_models_taken(run)
    models = [key for key in sorted(taken) if taken[key] and not is_gone(Loading(key), run.suite)]
    # After some cases alone, the others may still be new to the file.
    suite = known.suite if selection.select and known.entries else run.suite.name
    text = edit(replace(known, suite=suite, models=models), edited, added)
    updated = parse_known_failures(text, known.path, run.suite, selection.level)
    if text != known.text or not (known.path.exists() and known.path.stat().st_size):
        write_atomically(known.path, text)
    pairs = zip(known.entries, edited, strict=True)
    changed = sum(new is not None and new.pins != old.pins for old, new in pairs)
    tally = f"{len(added):,} added, {changed:,} pinned again, {edited.count(None):,} removed"
    lost = [key for key in known.models or () if key not in models]
    losses = f" No longer taken: {', '.join(lost)}." if lost else ""
    return updated, f"{known.path}: {tally}.{losses}"


def _extend_cases_and_ranges(entries: list[Entry], before: list[Entry], run: Run) -> None:
    """An entry with `case` or `code_points` takes the failures that it describes.

    One with no pins yet was written for that, so it takes them from a cause too.
    """
    coverage = Coverage(entries, run.suite)
    takers = [
        (entry, {scope.case for scope in old.pins if isinstance(scope, OnModel)})
        for entry, old in zip(entries, before, strict=True)
        if not entry.cause
    ]
    takers.sort(key=lambda taker: taker[0].case is not None)
    for failure in run.results.failures if takers else ():
        owners = coverage.pins_over(failure)
        if owners and not owners[0][0].cause:
            continue
        scope = narrow_scope(failure, run.suite)
        for entry, pinned_cases in takers:
            is_due = not pinned_cases or (not owners and scope.case in pinned_cases)
            if is_due and (entry.case == scope.case or entry.has_in_range(failure)):
                entry.pins.setdefault(scope, _TO_BE_PINNED)
                break


def _new_entries(entries: list[Entry], run: Run, causes_of: Diagnose) -> list[Entry]:
    """One for each cause of the failures that no entry covers."""
    coverage = Coverage(entries, run.suite)
    left = [failure for failure in run.results.failures if not coverage.pins_over(failure)]
    added = _for_models_that_do_not_load([one for one in left if one.aspect == "load"])
    # Diagnosis may start the adapter again, so it runs only if it has something to explain.
    if wrong := {id(one) for one in left if one.aspect != "load"}:
        for cause in causes_of(run):
            if failures := [one for one in cause.failures if id(one) in wrong]:
                name = cause.naming.rule or f"first seen in {failures[0].batch.slot.case}"
                added.append(_entry(name, _reason(failures[0], cause), failures))
    names = {entry.name for entry in entries if entry.pins}
    for entry in added:
        numbered = (f"{entry.name} ({number})" for number in count(2))
        entry.cause = next(name for name in chain([entry.name], numbered) if name not in names)
        names.add(entry.cause)
    return added


def _for_models_that_do_not_load(failures: list[Difference]) -> list[Entry]:
    """Models share an entry if the adapter says the same of them."""
    by_words = defaultdict(list)
    for failure in failures:
        assert failure.error
        by_words[failure.error.kind, failure.error.message].append(failure)
    entries = []
    for (kind, message), alike in by_words.items():
        name = "declined models" if kind == "unsupported" else "models that do not load"
        entries.append(_entry(name, message.strip() or "The adapter gave no reason.", alike))
    return entries


def _entry(cause: str, reason: str, failures: list[Difference]) -> Entry:
    return Entry(visible(reason), cause, pins={wide_scope(one): _TO_BE_PINNED for one in failures})


def _reason(failure: Difference, cause: Cause) -> str:
    if failure.error and failure.error.message not in cause.explanation:
        return f"{cause.explanation} It said: {failure.error.message}"
    return cause.explanation


def _pin(entries: list[Entry], run: Run) -> None:
    """Pins each entry to what a later run will sort under it."""
    changes = Changes(entries, run)
    for entry in entries:
        changed = changes.under(entry)
        for scope in list(entry.pins):
            if failures := changes.failures(entry, scope):
                entry.pins[scope] = pin_of(scope, failures)
            elif scope in changed or is_gone(scope, run.suite):
                del entry.pins[scope]

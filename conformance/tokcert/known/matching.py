"""Holding a run against its known failures."""

from collections import defaultdict
from copy import deepcopy
from dataclasses import replace
from typing import TypedDict

from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.known.changes import Change, Changes
from tokcert.known.entries import Entry, KnownFailures
from tokcert.known.pins import count_checks
from tokcert.known.scopes import Loading, Scope, is_gone, stock_models_taken
from tokcert.storage.schemas import suggestion
from tokcert.suite.suite import Suite

_FIXED = "passes unexpectedly: it no longer fails. --update-known-failures removes it."


class KnownInfo(TypedDict):
    reasons: dict[str, str]
    """By case, why its known failures may stay."""
    problems: dict[str, list[str]]
    """By case, those of the report's problems that bear on it."""
    mended: list[str]
    """Those of the report's problems that say only that less is wrong than the file has."""


def match_known_failures(run: Run, known: KnownFailures) -> tuple[Run, list[str], KnownInfo]:
    """The run with its pinned failures counted as known, and what fails it besides."""
    changes, info = Changes(known.entries, run), KnownInfo(reasons={}, problems={}, mended=[])
    matched: dict[int, Difference] = {}
    unmatched: set[int] = set()
    problems = unused_entries(known, run.suite)

    def complain(complaint: str, scopes: list[Scope]) -> None:
        problems.append(f"{known.path}: {complaint}")
        for case in sorted(_cases_of(scopes, run)):
            info["problems"].setdefault(case, []).append(problems[-1])

    for entry in known.entries:
        changed = changes.under(entry)
        worse = {one for one in changed if not changes.is_for_the_better(one, changed[one])}
        for scope in entry.pins:
            for failure in changes.failures(entry, scope):
                if scope in worse:
                    unmatched.add(id(failure))
                else:
                    matched[id(failure)] = failure
                    info["reasons"].setdefault(failure.batch.slot.case, entry.reason)
        for complaint, scopes in _complaints(entry, changed, changes).items():
            complain(f"{entry.name} {complaint}", scopes)
            if worse.isdisjoint(scopes):
                info["mended"].append(problems[-1])
    taken = stock_models_taken(run)
    if lost := [key for key in known.models or () if not taken.get(key, True)]:
        complain(f"the adapter no longer takes {', '.join(lost)}.", [*map(Loading, lost)])
    known_now = [failure for key, failure in matched.items() if key not in unmatched]
    return _with_known(run, known_now), problems, info


def _complaints(
    entry: Entry, changed: dict[Scope, Change], changes: Changes
) -> dict[str, list[Scope]]:
    """One line for each kind of change under an entry, with the scopes that it stands for."""
    if changes.is_fixed(entry):
        return {_FIXED: list(changed)}
    alike = defaultdict(list)
    for scope, change in changed.items():
        alike[change].append(scope)
    complaints = {}
    for change, scopes in alike.items():
        first, what = scopes[0], change.value
        if change in (Change.MORE, Change.FEWER):
            now = count_checks(changes.failures(entry, first))
            what += f": {now:,}, not {entry.pins[first].checks:,}"
        others = f", and {len(scopes) - 1:,} more" if len(scopes) > 1 else ""
        complaints[f"{what} ({first}{others})."] = scopes
    return complaints


def _cases_of(scopes: list[Scope], run: Run) -> set[str]:
    models = {scope.model for scope in scopes if isinstance(scope, Loading)}
    cases = {scope.case for scope in scopes if not isinstance(scope, Loading)}
    return cases | {slot.case for slot in run.results.counts if slot.model in models}


def unused_entries(known: KnownFailures, suite: Suite) -> list[str]:
    """What is wrong with the file, whatever is run."""
    return [
        f"{known.path}: {entry.name} matches nothing: {why}"
        for entry in known.entries
        if (why := _why_unused(entry, suite))
    ]


def _why_unused(entry: Entry, suite: Suite) -> str | None:
    if entry.case and entry.case not in suite.cases and not suite.manifest.get("partial"):
        return f"there is no such case.{suggestion(entry.case, suite.cases)}"
    if not entry.pins:
        return "it has no pins yet."
    gone = next((scope for scope in entry.pins if is_gone(scope, suite)), None)
    if gone is None:
        return None
    if isinstance(gone, Loading):
        return f"the suite has no model {gone}.{suggestion(gone.model, suite.models)}"
    hint = "" if gone.case in suite.cases else suggestion(gone.case, suite.cases)
    return f"the suite has no {gone}.{hint}"


def _with_known(run: Run, failures: list[Difference]) -> Run:
    counts, matched = deepcopy(run.results.counts), set(map(id, failures))
    for failure in failures:
        counts[failure.batch.slot].update(failed=-failure.count, known=failure.count)
    left = [failure for failure in run.results.failures if id(failure) not in matched]
    return replace(
        run, results=replace(run.results, counts=counts, failures=left), known_failures=failures
    )

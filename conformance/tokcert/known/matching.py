"""Holding a run against its known failures."""

from collections import defaultdict
from dataclasses import dataclass, field

from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.known.changes import Change, Changes
from tokcert.known.entries import Entry, KnownFailures
from tokcert.known.pins import count_checks
from tokcert.known.scopes import Loading, Scope, is_gone
from tokcert.storage.schemas import suggestion
from tokcert.suite.suite import Suite

_ADVICE = "If that is as it should be, run with --update-known-failures."
_FIXED = "passes unexpectedly: it no longer fails. --update-known-failures removes it."


@dataclass
class ByCase:
    problems: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    reasons: dict[str, str] = field(default_factory=dict)
    """Why the case's known failures may stay."""


def match_known_failures(run: Run, known: KnownFailures) -> ByCase:
    """Counts pinned failures as known, and adds to the run's problems."""
    changes, by_case = Changes(known.entries, run), ByCase()
    matched: dict[int, Difference] = {}
    unmatched: set[int] = set()
    problems = unused_entries(known, run.suite)
    for entry in known.entries:
        changed = changes.under(entry)
        for scope in entry.pins:
            for failure in changes.failures(entry, scope):
                if scope in changed:
                    unmatched.add(id(failure))
                else:
                    matched[id(failure)] = failure
                    by_case.reasons.setdefault(failure.batch.slot.case, entry.reason)
        for complaint, scopes in _complaints(entry, changed, changes).items():
            problems.append(f"{known.path}: {entry.name} {complaint}")
            for case in _cases_of(scopes, run):
                by_case.problems[case].append(problems[-1])
    _count_as_known(run, [failure for key, failure in matched.items() if key not in unmatched])
    run.problems += problems
    if not all(problem.endswith(_FIXED) for problem in problems):
        run.problems.append(_ADVICE)
    if run.stopped_because and not run.results.failures:
        run.problems.append("Known failures cannot pass a run that stopped early.")
    return by_case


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


def _count_as_known(run: Run, failures: list[Difference]) -> None:
    results, matched = run.results, set(map(id, failures))
    results.failures = [failure for failure in results.failures if id(failure) not in matched]
    for failure in failures:
        counts = results.counts[failure.batch.slot]
        counts["failed"] -= failure.count
        counts["known"] += failure.count

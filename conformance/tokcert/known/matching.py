"""Holding a run against its known failures."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.judging.verdicts import summarize
from tokcert.known.entries import Coverage, Entry, KnownFailures
from tokcert.known.pins import FULL, Pin, Scope, count_checks, pin_of, scope_of_slot
from tokcert.storage.schemas import suggestion
from tokcert.suite.suite import Suite

_ADVICE = "If that is as it should be, run with --update-known-failures."


def match_known_failures(run: Run, known: KnownFailures) -> dict[str, list[str]]:
    """Counts pinned failures as known, and adds to the run's problems. Returns those by case."""
    counts = counts_by_scope(run)
    covered = Coverage(known.entries, run.suite).sort(run.results.failures)
    matched: list[Difference] = []
    by_case = defaultdict(list)
    problems = unused_entries(known, run.suite)
    for entry in known.entries:
        changes = defaultdict(list)
        for scope in (scope for scope in entry.pins if scope in counts):
            failures = covered.get((entry, scope), [])
            # Part of a scope cannot be held against a digest. Such a run is never green.
            is_cut_short = was_cut_short(run) and summarize(counts[scope])["not_run"]
            if not is_cut_short and (change := _change(entry.pins[scope], failures, counts[scope])):
                changes[scope.case, change].append(scope)
            else:
                matched += failures
        for (case, change), scopes in changes.items():
            where = scopes[0].key(with_case=not entry.case)
            if len(scopes) > 1:
                where += f" and {len(scopes) - 1} more"
            by_case[case].append(f"{known.path}: {entry.name} {change} ({where}).")
            problems.append(by_case[case][-1])
    _count_as_known(run, matched)
    if problems:
        run.problems += [*problems, _ADVICE]
    if run.stopped_because and not run.results.failures:
        run.problems.append("Known failures cannot pass a run that stopped early.")
    return by_case


def was_cut_short(run: Run) -> bool:
    return run.interrupted or run.stopped_because is not None


def counts_by_scope(run: Run) -> dict[Scope, Counter[str]]:
    """For each scope that the run planned. A full sweep shares its counts with its edges."""
    counts = run.counts_by(lambda slot: scope_of_slot(slot, run.suite))
    if run.selection.sweep == "full":
        counts |= {scope._replace(part=FULL): counts[scope] for scope in counts if not scope.part}
    return dict(counts)


def is_gone(scope: Scope, suite: Suite) -> bool:
    """Whether no run of this suite could exercise the scope."""
    models = suite.cases[scope.case]["models"] if scope.case in suite.cases else ()
    return scope.model not in models and not suite.manifest.get("partial")


def unused_entries(known: KnownFailures, suite: Suite) -> list[str]:
    """What is wrong with the file, whatever is run."""
    return [
        f"{known.path}: {entry.name} {complaint}"
        for entry in known.entries
        if (complaint := _why_unused(entry, suite))
    ]


def _why_unused(entry: Entry, suite: Suite) -> str | None:
    if entry.case and entry.case not in suite.cases and not suite.manifest.get("partial"):
        return f"matches nothing: there is no such case.{suggestion(entry.case, suite.cases)}"
    if not entry.pins:
        return "matches nothing: it has no pins yet."
    if gone := [scope for scope in entry.pins if is_gone(scope, suite)]:
        return f"matches nothing: the suite has no {gone[0].key(with_case=True)}."
    return None


def _change(pin: Pin, failures: Sequence[Difference], counts: Counter[str]) -> str | None:
    if not failures:
        is_checked = counts["passed"] or counts["failed"]
        return "passes unexpectedly" if is_checked else "matches nothing: it is now unsupported"
    if pin_of(failures).digest == pin.digest:
        return None
    now = count_checks(failures)
    if now == pin.checks:
        return "gives a different wrong answer"
    return f"fails {'more' if now > pin.checks else 'fewer'} checks: {now:,}, not {pin.checks:,}"


def _count_as_known(run: Run, failures: list[Difference]) -> None:
    results, matched = run.results, set(map(id, failures))
    results.failures = [failure for failure in results.failures if id(failure) not in matched]
    for failure in failures:
        counts = results.counts[failure.batch.slot]
        counts["failed"] -= failure.count
        counts["known"] += failure.count

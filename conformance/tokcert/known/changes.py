"""How a run differs from what each entry pins."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum

from tokcert.judging.outcomes import Reason, summarize
from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.known.entries import Coverage, Entry
from tokcert.known.pins import Pin, pin_of
from tokcert.known.scopes import Loading, Scope, counts_by_scope


class Change(Enum):
    PASSES = "passes unexpectedly"
    LOADS = "loads unexpectedly"
    UNSUPPORTED = "matches nothing: it is now unsupported"
    ELSEWHERE = "matches nothing: its checks now fail in another way"
    DIFFERENT = "gives a different wrong answer"
    MORE = "fails more checks"
    FEWER = "fails fewer checks"


_MENDED = (Change.PASSES, Change.LOADS)


class Changes:
    def __init__(self, entries: Sequence[Entry], run: Run) -> None:
        self._entries, self._coverage = entries, Coverage(entries, run.suite)
        self._covered = self._coverage.sort(run.results.failures)
        self._counts = counts_by_scope(run)
        self._was_cut_short = run.was_cut_short

    def failures(self, entry: Entry, scope: Scope) -> list[Difference]:
        return self._covered.get((entry, scope), [])

    def under(self, entry: Entry) -> dict[Scope, Change]:
        changes = {
            scope: _change(scope, pin, self.failures(entry, scope), self._counts[scope])
            for scope, pin in entry.pins.items()
            if self._is_judged(scope)
        }
        return {scope: change for scope, change in changes.items() if change}

    def is_fixed(self, entry: Entry) -> bool:
        """Its own scopes pass. Those that it shares pass too, or have changed without growing."""
        changes = self.under(entry)
        if not entry.pins or changes.keys() != entry.pins.keys():
            return False
        failing = [scope for scope, change in changes.items() if change not in _MENDED]
        return not failing or (
            not all(map(self._coverage.is_shared, entry.pins))
            and all(map(self._coverage.is_shared, failing))
            and all(changes[scope] in (Change.FEWER, Change.DIFFERENT) for scope in failing)
        )

    def is_for_the_better(self, scope: Scope, change: Change) -> bool:
        """Fixing one cause may change the answers of another that shares its scope."""
        if change is Change.DIFFERENT:
            return any(scope in entry.pins and self.is_fixed(entry) for entry in self._entries)
        return change in (*_MENDED, Change.FEWER)

    def _is_judged(self, scope: Scope) -> bool:
        if scope not in self._counts:
            return False
        # Part of a scope cannot be held against a digest. Such a run is never green.
        return not (self._was_cut_short and summarize(self._counts[scope])["not_run"])


def _change(
    scope: Scope, pin: Pin, failures: Sequence[Difference], counts: Counter[str]
) -> Change | None:
    now = pin_of(scope, failures)
    if isinstance(scope, Loading):
        return _change_in_loading(pin, now, counts)
    if not failures:
        if counts["passed"]:
            return Change.PASSES
        return Change.ELSEWHERE if counts["failed"] else Change.UNSUPPORTED
    if now.digest == pin.digest:
        return None
    if now.checks == pin.checks:
        return Change.DIFFERENT
    return Change.MORE if now.checks > pin.checks else Change.FEWER


def _change_in_loading(pin: Pin, now: Pin, counts: Counter[str]) -> Change | None:
    if now.digest:
        # A full sweep loads a model many times, and each must end alike.
        return None if now == pin and not counts["passed"] else Change.DIFFERENT
    if counts["passed"] or counts["failed"]:
        return Change.LOADS
    # Declining a model is a failure only under --profile. Without it, nothing has changed.
    is_declined = counts[Reason.DECLINED_MODEL] or counts[Reason.UNDECLARED_FORMAT]
    return None if is_declined and pin.digest == "unsupported" else Change.UNSUPPORTED

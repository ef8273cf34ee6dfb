"""The plugin's work: one run of the chosen cases, then one outcome for each."""

import inspect
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from tokcert.console.errors import AdapterDidNotStart, InputError
from tokcert.diagnosis.diagnose import causes_of
from tokcert.judging.plan import Selection, plan
from tokcert.judging.run import Run, run_checks
from tokcert.judging.verdicts import has_passed_enough, refused_features, summarize
from tokcert.known.entries import read_known_failures
from tokcert.known.matching import ByCase, match_known_failures, unused_entries
from tokcert.protocol.launching import python_command
from tokcert.protocol.process import Process
from tokcert.protocol.session import Limits
from tokcert.reports import wording
from tokcert.reports.examples import example_of
from tokcert.suite.suite import Suite

_THE_FILE = "known-failures"
"""The id of the test for entries that belong to no case."""

_TOO_LITTLE = (
    "Too little ran to pass: the adapter supports no model that these cases check, or no stock "
    "one. If it is meant for other models only, name their `profiles`."
)

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True)
class _Chosen(Selection):
    cases: frozenset[str] = frozenset()

    def has_case(self, case: str) -> bool:
        return case in self.cases


@dataclass
class _Outcomes:
    counts: dict[str, Counter[str]] = field(default_factory=dict)
    complaints: dict[str, list[str]] = field(default_factory=dict)
    stopped_because: str | None = None
    reasons: dict[str, str] = field(default_factory=dict)


class SharedRun:
    """The one run behind all the tests of a marker, whose arguments are this class's."""

    def __init__(
        self,
        adapter: str | Sequence[AnyPath],
        *,
        profiles: str | Sequence[str] = (),
        level: str = "core",
        sweep: str = "edges",
        known_failures: AnyPath | None = None,
        oracles: AnyPath | None = None,
        python: AnyPath | None = None,
        jobs: int = 1,
        timeout: float = Limits.timeout,
        load_timeout: float = Limits.load_timeout,
    ) -> None:
        if level not in ("core", "exact") or sweep not in ("edges", "full", "none"):
            raise InputError("level is core or exact, and sweep is edges, full or none.")
        if not (type(jobs) is int and min(jobs, timeout, load_timeout) > 0):
            raise InputError("jobs is a whole number, and it and the timeouts are above 0.")
        if isinstance(adapter, str):
            self._command = python_command(adapter, os.fspath(python) if python else None)
        elif isinstance(adapter, Sequence) and adapter and not python:
            self._command = [os.fspath(word) for word in adapter]
        else:
            raise InputError('Give "module:Class", or a command as a list and no `python`.')
        self._suite = Suite(Path(oracles).absolute() if oracles else None)
        self._profiles = [profiles] if isinstance(profiles, str) else profiles
        self._level, self._sweep, self._jobs = level, sweep, jobs
        self._limits = Limits(timeout, load_timeout)
        self._folder = Path.cwd()
        self._known = None
        if known_failures:
            self._known = read_known_failures(Path(known_failures), self._suite, level)
        self._outcomes: _Outcomes | None = None
        tasks = plan(self._suite, Selection(level, sweep, self._profiles))
        self._cases = {batch.slot.case for task in tasks for batch in task.batches}
        self.chosen: set[str] = set()
        """The cases that pytest is going to ask about."""
        self.checked: set[str] = set()

    def parameters(self) -> list[Any]:
        cases = [*sorted(self._cases), _THE_FILE] if self._known else sorted(self._cases)
        return [pytest.param(Case(self, case), id=case) for case in cases]

    def unused_entries(self) -> list[str]:
        return unused_entries(self._known, self._suite) if self._known else []

    def outcomes(self) -> _Outcomes:
        if self._outcomes is None:
            try:
                self._outcomes = self._run()
            except (InputError, AdapterDidNotStart) as error:
                self._outcomes = _Outcomes(stopped_because=str(error))
        return self._outcomes

    def _run(self) -> _Outcomes:
        cases = frozenset(self.chosen - {_THE_FILE})
        selection = _Chosen(self._level, self._sweep, self._profiles, cases=cases)
        with pytest.MonkeyPatch.context() as patch:
            # A fixture may have moved elsewhere since the command was named.
            patch.chdir(self._folder)
            connect = partial(Process, self._command)
            run = run_checks(connect, self._suite, selection, limits=self._limits, jobs=self._jobs)
            if run.interrupted:
                raise KeyboardInterrupt
            known = match_known_failures(run, self._known) if self._known else ByCase()
            complaints = _complaints(run)
        for case, lines in known.problems.items():
            complaints[case] = [*lines, *complaints.get(case, ())]
        counts = run.counts_by(lambda slot: slot.case)
        if problems := refused_features(run):
            for case in (case for case in counts if counts[case]["refused"]):
                complaints.setdefault(case, []).extend(problems)
        # Picking out a known failure with -k is no claim that anything passes.
        picked_known = cases != self._cases and bool(known.reasons)
        if not (complaints or run.stopped_because or picked_known or has_passed_enough(run)):
            return _Outcomes(stopped_because=_TOO_LITTLE)
        return _Outcomes(counts, complaints, run.stopped_because, known.reasons)


def _complaints(run: Run) -> dict[str, list[str]]:
    """For each case, one of its own failures for each cause."""
    examples = {
        (failure.series.case, at): (failure, cause)
        for at, cause in enumerate(causes_of(run))
        for failure in reversed(cause.failures)
    }
    complaints: dict[str, list[str]] = {}
    # By model, since the suite keeps one vocabulary at a time.
    for failure, cause in sorted(examples.values(), key=lambda pair: pair[0].series.model):
        rows = [*wording.example_rows(example_of(failure, run.suite)), ("why", cause.explanation)]
        if cause.suspects:
            rows.append(("suspects", ", ".join(cause.suspects)))
        if cause.rule in run.suite.rules:
            rows.insert(0, ("rule", f"{cause.rule}: {run.suite.rules[cause.rule]['text']}"))
        lines = complaints.setdefault(failure.series.case, [])
        lines += ["", *(f"{label:<10}{value}" for label, value in rows)]
    return complaints


@dataclass(frozen=True)
class Case:
    shared_run: SharedRun = field(repr=False)
    id: str

    def check(self) -> None:
        """Passes, fails, xfails, or skips a case that the adapter does not support."""
        __tracebackhide__ = True
        self.shared_run.checked.add(self.id)
        if self.id == _THE_FILE:
            return _fail_if_any(self.shared_run.unused_entries())
        outcomes = self.shared_run.outcomes()
        counts = summarize(outcomes.counts.get(self.id, Counter()))
        if complaints := outcomes.complaints.get(self.id):
            _fail_if_any([f"{wording.tally(counts)}.", *complaints])
        if outcomes.stopped_because and (counts["not_run"] or not outcomes.counts):
            _fail_if_any(outcomes.stopped_because.split("\n"))
        if counts["known"]:
            reason = wording.visible(outcomes.reasons[self.id])
            pytest.xfail(reason)
            _fail_if_any([reason])  # --runxfail turns the line above off.
        if not counts["passed"]:
            pytest.skip("the adapter does not support this case's models or features")


def _fail_if_any(lines: list[str]) -> None:
    if lines:
        pytest.fail("\n".join(map(wording.visible, lines)), pytrace=False)


def parameters(marker: pytest.Mark) -> list[Any]:
    try:
        try:
            inspect.signature(SharedRun).bind(*marker.args, **marker.kwargs)
        except TypeError as error:
            names = ", ".join(inspect.signature(SharedRun).parameters)
            raise InputError(f"{error}. It takes {names}.") from None
        return SharedRun(*marker.args, **marker.kwargs).parameters()
    except InputError as error:
        message = wording.visible(f"pytest.mark.tokcert: {error}")
    pytest.fail(message, pytrace=False)

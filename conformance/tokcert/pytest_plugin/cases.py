"""The plugin's work: one run of the chosen cases, then one outcome for each."""

import inspect
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pytest

from tokcert.checks import Checks
from tokcert.console.errors import AdapterDidNotStart, InputError
from tokcert.console.streams import inert
from tokcert.console.text import visible
from tokcert.judging.conclusion import EXIT_CODES
from tokcert.judging.plan import Selection, plan
from tokcert.known.matching import unused_entries
from tokcert.known.option import KnownFailuresOption
from tokcert.pipeline import certify
from tokcert.protocol.launching import python_command
from tokcert.protocol.process import Process
from tokcert.protocol.session import Limits, Subject
from tokcert.reports.terminal import finding_lines
from tokcert.reports.types import Report
from tokcert.reports.verdict_wording import not_checked_lines, verdict_line
from tokcert.reports.wording import tally
from tokcert.suite.suite import Suite

_THE_FILE = "known-failures"
"""The id of the test for entries that belong to no case."""

AnyPath = str | os.PathLike[str]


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
        arguments = ["--oracles", os.fspath(oracles)] if oracles else []
        if isinstance(adapter, str):
            command = python_command(adapter, os.fspath(python) if python else None)
            arguments += ["--python", os.fspath(python), adapter] if python else [adapter]
        elif isinstance(adapter, Sequence) and adapter and not python:
            command = [os.fspath(word) for word in adapter]
            arguments += ["--", *command]
        else:
            raise InputError('Give "module:Class", or a command as a list and no `python`.')
        self._subject = Subject(partial(Process, command), arguments, timeout, load_timeout, jobs)
        self._suite = Suite(Path(oracles).absolute() if oracles else None)
        named = [profiles] if isinstance(profiles, str) else profiles
        self._selection = Selection(level, sweep, named)
        self._folder = Path.cwd()
        self._known = None
        if known_failures:
            self._known = KnownFailuresOption(Path(known_failures), self._suite, level)
        tasks = plan(self._suite, self._selection)
        self._cases = {batch.slot.case for task in tasks for batch in task.batches}
        self.chosen: set[str] = set()
        """The cases that pytest is going to ask about."""
        self.checked: set[str] = set()

    def parameters(self) -> list[Any]:
        cases = [*sorted(self._cases), _THE_FILE] if self._known else sorted(self._cases)
        return [pytest.param(Case(self, case), id=case) for case in cases]

    def unused_entries(self) -> list[str]:
        return unused_entries(self._known.file, self._suite) if self._known else []

    @cached_property
    def report(self) -> Report | str:
        """Or why there is none."""
        selection, cases = self._selection, frozenset(self.chosen - {_THE_FILE})
        if cases != self._cases:
            selection = replace(selection, cases=cases)
        with pytest.MonkeyPatch.context() as patch:
            # A fixture may have moved elsewhere since the command was named.
            patch.chdir(self._folder)
            checks = Checks(self._suite, selection, with_examples=True)
            try:
                report = certify(checks, self._subject, known=self._known)
            except (InputError, AdapterDidNotStart) as error:
                return str(error)
        if report["interrupted"]:
            raise KeyboardInterrupt
        return report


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
        report = self.shared_run.report
        if isinstance(report, str):
            return _fail_if_any(report.split("\n"))
        counts, verdict = report["cases"][self.id], report["verdict"]
        if complaints := _complaints(self.id, report, self.shared_run.unused_entries()):
            _fail_if_any([f"{tally(counts)}.", *complaints])
        is_unfinished = verdict["stopped"] and counts["not_run"]
        if is_unfinished or (EXIT_CODES[verdict["result"]] and verdict["result"] != "failed"):
            _fail_if_any([verdict_line(report), *not_checked_lines(report)])
        if counts["known"]:
            reason = visible(report["known_failures"]["reasons"][self.id])
            pytest.xfail(reason)
            _fail_if_any([reason])  # --runxfail turns the line above off.
        if not counts["passed"]:
            pytest.skip("the adapter does not support this case's models or features")


def _complaints(case: str, report: Report, about_the_file: list[str]) -> list[str]:
    by_case = report["known_failures"]["problems"] if "known_failures" in report else {}
    placed = {*about_the_file, *(line for lines in by_case.values() for line in lines)}
    lines = list(by_case.get(case, ()))
    for finding in report["findings"]:
        for example in (one for one in finding["examples"] if one["case"] == case):
            lines += ["", *(line.plain for line in finding_lines({**finding, "example": example}))]
    if lines:
        return [*lines, *report["notes"]]
    # A problem that belongs to no case must still fail some test.
    unplaced = [line for line in report["problems"] if line not in placed]
    declined = [name for name, counts in report["cases"].items() if counts["unsupported"]]
    return unplaced if case in (declined or report["cases"]) else []


def _fail_if_any(lines: list[str]) -> None:
    if lines:
        pytest.fail(inert("\n".join(map(visible, lines))), pytrace=False)


def parameters(marker: pytest.Mark) -> list[Any]:
    try:
        try:
            inspect.signature(SharedRun).bind(*marker.args, **marker.kwargs)
        except TypeError as error:
            names = ", ".join(inspect.signature(SharedRun).parameters)
            raise InputError(f"{error}. It takes {names}.") from None
        return SharedRun(*marker.args, **marker.kwargs).parameters()
    except InputError as error:
        message = visible(f"pytest.mark.tokcert: {error}")
    pytest.fail(message, pytrace=False)

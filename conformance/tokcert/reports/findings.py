"""A cause, as the report describes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tokcert.console.commands import command_line
from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.plainest import intricacy, plainest, severity, telling_failures
from tokcert.diagnosis.stages import first_differing_stage
from tokcert.judging.plan import Selection
from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.protocol.session import Session
from tokcert.reports.examples import example_of
from tokcert.reports.types import CodePointRange, RunFinding
from tokcert.suite.characters import SEVERITIES
from tokcert.suite.suite import Suite
from tokcert.suite.sweeps import CODE_POINTS


@dataclass(frozen=True)
class Describer:
    run: Run
    adapter_arguments: Sequence[str]
    session: Session | None
    """For asking about stages."""

    def finding(self, cause: Cause[Difference]) -> RunFinding:
        suite, failures = self.run.suite, cause.failures
        slots = {failure.batch.slot for failure in failures}
        example = cause.example or plainest(cause, suite)
        staged = [f for f in telling_failures(cause, suite) if not f.is_swept and f.record.stages]
        stage = None
        if staged and self.session and not (cause.depends_on_state or cause.is_refusal):
            simplest = min(staged, key=lambda failure: intricacy(failure, suite))
            stage = first_differing_stage(simplest, self.run, self.session)
        rule = suite.rules.get(cause.rule or "", {})
        return {
            **cause.finding(rule.get("text")),
            "history": _history(cause.rule, rule),
            "severity": SEVERITIES[min(severity(failure, suite) for failure in failures)],
            "count": sum(failure.count for failure in failures),
            "profiles": [p for p in suite.manifest["profiles"] if p in {s.profile for s in slots}],
            "cases": sorted({slot.case for slot in slots}),
            "code_points": _code_points(failures, suite),
            "example": example_of(example, suite),
            "stage": stage,
            "rerun": self._command(cause.rerun or self._case_of(example)),
        }

    def _case_of(self, example: Difference) -> Selection:
        slot, whole = example.batch.slot, self.run.selection
        sweep = "edges" if example.batch.edges_within is None else "full"
        return Selection(whole.level, sweep, [slot.profile] if whole.profiles else [], [slot.case])

    def _command(self, selection: Selection) -> str:
        words = ["tokcert", "run"]
        words += (word for glob in selection.select for word in ("--select", glob))
        words += (word for profile in selection.profiles for word in ("--profile", profile))
        if selection.level != "core":
            words += ["--level", selection.level]
        if selection.sweep != "edges":
            words += ["--sweep", selection.sweep]
        return command_line([*words, *self.adapter_arguments])


def _history(rule_id: str | None, rule: dict[str, Any]) -> str | None:
    if not (rule_id and rule.get("replaces")):
        return None
    return f"ADR {rule_id.partition('.')[0]} replaced {' and '.join(rule['replaces'])}."


def _code_points(failures: list[Difference], suite: Suite) -> list[CodePointRange]:
    """The swept code points that failed, by runs of one category, age and script."""
    swept = [failure for failure in failures if failure.is_swept]
    failed = bytearray(CODE_POINTS)
    for failure in swept:
        failed[failure.index : failure.index + failure.count] = b"\1" * failure.count
    return [
        {
            "first": failed.index(1, start, stop),
            "last": failed.rindex(1, start, stop),
            "count": count,
            "category": character.category,
            "age": character.age,
            "script": character.script,
        }
        for start, stop, character in (suite.characters.runs() if swept else ())
        if (count := failed.count(1, start, stop))
    ]

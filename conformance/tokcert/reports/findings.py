"""A cause, as the report describes it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.diagnose import severity
from tokcert.diagnosis.stages import first_differing_stage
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
        citing = {slot.case for slot in slots if cause.rule in suite.cases[slot.case]["rules"]}
        candidates = [f for f in failures if f.batch.slot.case in citing] or failures
        example = min(candidates, key=self._plainness)
        staged = [f for f in candidates if not f.is_swept and f.record.stages]
        stage = None
        if staged and self.session:
            stage = first_differing_stage(min(staged, key=self._plainness), self.run, self.session)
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
            "rerun": self._rerun(example),
        }

    def _plainness(self, failure: Difference) -> tuple[Any, ...]:
        """The shortest input wins, among those that need the least to reproduce."""
        suite = self.run.suite
        return (
            failure.aspect == "load" and failure.expected is None,
            len(failure.batch.needs),
            not suite.models[failure.batch.slot.model].is_stock,
            failure.is_swept,
            len(failure.batch.group.context) if failure.is_swept else len(failure.text),
            severity(failure, suite),
        )

    def _rerun(self, example: Difference) -> str:
        words = ["tokcert", "run", "--select", example.batch.slot.case]
        if self.run.selection.profiles:
            words += ["--profile", example.batch.slot.profile]
        if self.run.selection.level != "core":
            words += ["--level", self.run.selection.level]
        if example.batch.edges_within is not None:
            words += ["--sweep", "full"]
        return shlex.join([*words, *self.adapter_arguments])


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

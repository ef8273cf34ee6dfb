"""A cause, as the report describes it."""

from typing import Any

from tokcert.console.commands import command_line
from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.plainest import plainest, severity
from tokcert.judging.plan import Selection
from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.reports.examples import example_of
from tokcert.reports.types import CodePointRange, Finding
from tokcert.suite.characters import SEVERITIES
from tokcert.suite.suite import Suite
from tokcert.suite.sweeps import CODE_POINTS


def finding_of(cause: Cause, run: Run, *, with_examples: bool = False) -> Finding:
    """`with_examples` adds one from each case."""
    suite, failures = run.suite, cause.failures
    slots = {failure.batch.slot for failure in failures}
    example = cause.example or plainest(cause, suite)
    rule = suite.rules.get(cause.rule or "", {})
    finding: Finding = {
        "basis": cause.basis,
        "rules": [cause.rule] if cause.rule else [],
        "suspects": cause.suspects,
        "rule_text": rule.get("text"),
        "fault": cause.fault,
        "explanation": cause.explanation,
        "history": _history(cause.rule, rule),
        "severity": SEVERITIES[min(severity(failure, suite) for failure in failures)],
        "count": sum(failure.count for failure in failures),
        "profiles": [p for p in suite.manifest["profiles"] if p in {s.profile for s in slots}],
        "cases": sorted({slot.case for slot in slots}),
        "code_points": _code_points(failures, suite),
        "example": example_of(example, suite),
        "stage": cause.stage,
        "rerun": _command(cause.rerun or _case_of(example, run.selection), run),
    }
    if with_examples:
        firsts = {failure.batch.slot.case: failure for failure in reversed(failures)}
        # By model, since the suite keeps one vocabulary at a time.
        chosen = sorted(firsts.values(), key=lambda failure: failure.batch.slot.model)
        finding["examples"] = [example_of(failure, suite) for failure in chosen]
    return finding


def _case_of(example: Difference, whole: Selection) -> Selection:
    slot, sweep = example.batch.slot, "edges" if example.batch.edges_within is None else "full"
    return Selection(whole.level, sweep, [slot.profile] if whole.profiles else [], [slot.case])


def _command(selection: Selection, run: Run) -> str:
    return command_line(["tokcert", "run", *selection.arguments, *run.subject.arguments])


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

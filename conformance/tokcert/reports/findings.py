"""A cause, as the report describes it."""

from typing import Any

from tokcert.console.commands import command_line
from tokcert.diagnosis.cause import Cause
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
    suite, failures, naming = run.suite, cause.failures, cause.naming
    slots = {failure.batch.slot for failure in failures}
    rule = suite.rules.get(naming.rule or "", {})
    finding: Finding = {
        "basis": cause.basis,
        "component": naming.component,
        "rules": [naming.rule] if naming.rule else [],
        "suspects": naming.suspects,
        "reference": naming.code,
        "rule_text": rule.get("text"),
        "fault": naming.fault.id if naming.fault else None,
        "explanation": cause.explanation,
        "history": _history(naming.rule, rule),
        "severity": SEVERITIES[cause.severity],
        "count": sum(failure.count for failure in failures),
        "profiles": [p for p in suite.manifest["profiles"] if p in {s.profile for s in slots}],
        "cases": sorted({slot.case for slot in slots}),
        "code_points": _code_points(failures, suite),
        "example": example_of(cause.example, suite),
        "stage": naming.stage,
        "rerun": _rerun(cause, run),
    }
    if with_examples:
        firsts = {
            failure.batch.slot.case: failure for failure in reversed(failures) if failure.is_sample
        }
        # By model, since the suite keeps one vocabulary at a time.
        chosen = sorted(firsts.values(), key=lambda failure: failure.batch.slot.model)
        finding["examples"] = [example_of(failure.whole(), suite) for failure in chosen]
    return finding


def _rerun(cause: Cause, run: Run) -> str:
    """The origin's case alone, unless the failure needs what came before it."""
    batch, selection = cause.origin.batch, run.selection
    if cause.basis != "state":
        sweep = "edges" if batch.edges_within is None else "full"
        profiles = [batch.slot.profile] if selection.profiles else []
        selection = Selection(selection.level, sweep, profiles, [batch.slot.case])
    return command_line(["tokcert", "run", *selection.arguments, *run.subject.arguments])


def _history(rule_id: str | None, rule: dict[str, Any]) -> str | None:
    if not (rule_id and rule.get("replaces")):
        return None
    return f"ADR {rule_id.partition('.')[0]} replaced {' and '.join(rule['replaces'])}."


def _code_points(failures: list[Difference], suite: Suite) -> list[CodePointRange]:
    """The swept code points that failed, by runs of one category, age and script."""
    swept = [failure for failure in failures if failure.is_swept]
    failed = bytearray(CODE_POINTS)
    for first, count in (one for failure in swept for one in failure.swept_stretches):
        failed[first : first + count] = b"\1" * count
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

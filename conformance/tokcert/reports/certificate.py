"""The JSON report. Every other view is made from it."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any, cast

from tokcert.diagnosis.diagnose import causes_of
from tokcert.judging.run import Run
from tokcert.judging.verdicts import model_verdicts, refused_features, summarize, verdicts
from tokcert.reports.examples import example_of
from tokcert.reports.findings import Describer
from tokcert.reports.types import Report, ReportHeader
from tokcert.storage.canonical import has_lone_surrogate, store_text
from tokcert.storage.schemas import FORMAT_VERSION
from tokcert.suite.origin import origin_of


def report_on(run: Run, adapter_arguments: Sequence[str]) -> Report:
    """`adapter_arguments` end a command line that runs this adapter on these oracles again."""
    session = run.new_session()
    try:
        return _report(Describer(run, adapter_arguments, None if run.interrupted else session))
    finally:
        session.close()


def _report(describer: Describer) -> Report:
    run = describer.run
    suite, selection, results = run.suite, run.selection, run.results
    profiles, features = verdicts(run)
    total: Counter[str] = sum(results.counts.values(), Counter())
    by_case = run.counts_by(lambda slot: slot.case)
    report: Report = {
        "format_version": FORMAT_VERSION,
        "implementation": run.implementation.to_json(),
        "suite": {
            "version": suite.manifest["version"],
            "digest": suite.digest,
            "upstream": suite.manifest["upstream"],
            "partial": suite.manifest.get("partial", False),
            "origin": origin_of(suite),
        },
        "level": selection.level,
        "sweep": selection.sweep,
        "selection": {"profiles": list(selection.profiles), "select": list(selection.select)},
        "interrupted": run.interrupted,
        "variants": dict(sorted(results.variants.items())),
        "summary": summarize(total),
        "profiles": profiles,
        "models": model_verdicts(run),
        "features": features,
        "findings": [describer.finding(cause) for cause in causes_of(run)],
        "core_only": [
            {
                "rule": rule,
                "count": count,
                "example": example_of(results.core_examples[rule], suite),
            }
            for rule, count in sorted(results.core_only.items())
        ],
        "problems": [*run.problems, *refused_features(run)],
        "notes": [*suite.manifest.get("notes", []), *filter(None, [run.stopped_because])],
        "declined": results.declined,
        "cases": {case: summarize(by_case[case]) for case in sorted(by_case)},
        "log": run.log,
    }
    return cast(Report, _strict(report))


def report_json(report: ReportHeader) -> str:
    return json.dumps(report, indent=1) + "\n"


def _strict(value: Any, key: str = "") -> Any:
    """Without the lone surrogates that strict JSON readers refuse."""
    if isinstance(value, dict):
        return {name: _strict(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_strict(item) for item in value]
    if isinstance(value, str) and has_lone_surrogate(value):
        return (
            store_text(value) if key == "text" else value.encode(errors="backslashreplace").decode()
        )
    return value

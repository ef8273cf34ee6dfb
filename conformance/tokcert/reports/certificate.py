"""The JSON report. Every other view is made from it."""

import json
from dataclasses import dataclass, field
from typing import Any, cast

from tokcert.judging.conclusion import conclude
from tokcert.judging.not_checked import not_checked
from tokcert.judging.outcomes import summarize
from tokcert.judging.run import Run
from tokcert.judging.verdicts import verdicts_of
from tokcert.reports.types import CoreOnly, Finding, Report, ReportExtras, SuiteInfo
from tokcert.storage.canonical import has_lone_surrogate, store_text
from tokcert.storage.schemas import FORMAT_VERSION
from tokcert.suite.origin import origin_of
from tokcert.suite.suite import Suite


@dataclass
class Account:
    """What there is to say of a run, beyond its counts."""

    findings: list[Finding] = field(default_factory=list)
    core_only: list[CoreOnly] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What fails the run without being a failed check."""
    notes: list[str] = field(default_factory=list)
    extras: ReportExtras = field(default_factory=ReportExtras)


def report_on(run: Run, account: Account) -> Report:
    suite, selection, results = run.suite, run.selection, run.results
    verdicts, by_case = verdicts_of(run), run.counts_by(lambda slot: slot.case)
    problems = [*account.problems, *verdicts.problems]
    has_known = "known_failures" in account.extras
    report: Report = {
        "format_version": FORMAT_VERSION,
        "implementation": run.implementation.to_json(),
        "suite": suite_info(suite),
        "level": selection.level,
        "sweep": selection.sweep,
        "selection": {"profiles": list(selection.profiles), "select": list(selection.select)},
        "interrupted": run.interrupted,
        "verdict": conclude(
            run, verdicts, has_problems=bool(problems), has_known_failures=has_known
        ),
        "not_checked": not_checked(run),
        "variants": dict(sorted(results.variants.items())),
        "summary": summarize(run.counts_by(lambda slot: None)[None]),
        "profiles": verdicts.profiles,
        "models": verdicts.models,
        "features": verdicts.features,
        "findings": account.findings,
        "core_only": account.core_only,
        "problems": problems,
        "notes": [*suite.manifest.get("notes", []), *account.notes],
        "declined": results.declined,
        "cases": {case: summarize(by_case[case]) for case in sorted(by_case)},
        "log": run.log,
        "seconds": dict(results.seconds),
    }
    return strict(cast(Report, {**report, **account.extras}))


def suite_info(suite: Suite) -> SuiteInfo:
    return {
        "version": suite.manifest["version"],
        "digest": suite.digest,
        "upstream": suite.manifest["upstream"],
        "partial": suite.manifest.get("partial", False),
        "origin": origin_of(suite),
    }


def report_json(report: Report) -> str:
    stored = {key: value for key, value in report.items() if key != "seconds"}
    return json.dumps(stored, indent=1) + "\n"


def strict(report: Report) -> Report:
    """Without the lone surrogates that strict JSON readers refuse."""
    return cast(Report, _strict(report))


def _strict(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _strict(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_strict(item) for item in value]
    if isinstance(value, str) and has_lone_surrogate(value):
        return (
            store_text(value) if key == "text" else value.encode(errors="backslashreplace").decode()
        )
    return value

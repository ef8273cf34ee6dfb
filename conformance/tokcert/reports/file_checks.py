"""Checks on a model's files, added to a run's report or in one of their own."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy

from tokcert.judging.conclusion import Conclusion, concluded_with
from tokcert.judging.file_checks import FileCheck
from tokcert.judging.not_checked import NotChecked
from tokcert.judging.outcomes import OUTCOMES, Reason, summarize
from tokcert.reports.certificate import strict, suite_info
from tokcert.reports.types import Finding, Inspection, Report
from tokcert.storage.schemas import FORMAT_VERSION
from tokcert.suite.suite import Suite


def report_of_files(
    checks: Sequence[FileCheck],
    inspection: Inspection,
    rerun: str,
    stopped_because: str | None = None,
) -> Report:
    suite = Suite()
    stop = NotChecked(reason=Reason.STOPPED.value, count=0, about=[], said=stopped_because)
    report: Report = {
        "format_version": FORMAT_VERSION,
        "implementation": {
            "name": inspection["command"],
            "version": " and ".join(inspection["models"]),
            "formats": [],
            "features": [],
            "offset_unit": "scalar",
        },
        "suite": suite_info(suite),
        "level": "core",
        "sweep": "none",
        "selection": {"profiles": [], "select": []},
        "interrupted": False,
        "verdict": Conclusion(
            result="passed",
            stopped=stopped_because is not None,
            too_little=False,
            compared=inspection["models"],
            length_limit=None,
        ),
        "not_checked": [stop] if stopped_because else [],
        "variants": {},
        "summary": summarize(Counter()),
        "profiles": {},
        "models": {},
        "features": {},
        "findings": [],
        "core_only": [],
        "problems": [],
        "notes": [],
        "declined": {},
        "cases": {},
        "log": [],
        "inspection": inspection,
    }
    return with_file_checks(report, checks, suite, rerun)


def with_file_checks(
    report: Report, checks: Sequence[FileCheck], suite: Suite, rerun: str
) -> Report:
    """Their findings come first, since they may be the cause of all the others."""
    report = deepcopy(report)
    failed = [check for check in checks if check.outcome == "failed"]
    for check in checks:
        counts = report["cases"].setdefault(check.case, dict.fromkeys(OUTCOMES, 0))
        for outcome, count in summarize(Counter([check.outcome])).items():
            counts[outcome] += count
            report["summary"][outcome] += count
        if isinstance(check.outcome, Reason):
            row = NotChecked(
                reason=check.outcome.value, count=1, about=[check.case], said=check.explanation
            )
            report["not_checked"].append(row)
    report["findings"][:0] = (_finding(check, suite, rerun) for check in failed)
    report["verdict"] = concluded_with(report["verdict"], checks)
    if failed or any(check.outcome == "known" for check in checks):
        for verdicts in (report["profiles"], report["models"], *report["features"].values()):
            for name in (name for name in verdicts if verdicts[name] == "certified"):
                verdicts[name] = "partial"
    return strict(report)


def _finding(check: FileCheck, suite: Suite, rerun: str) -> Finding:
    return {
        "basis": "rule",
        "component": None,
        "reference": [],
        "rules": [check.rule],
        "suspects": [],
        "rule_text": suite.rules[check.rule]["text"],
        "fault": None,
        "explanation": check.explanation,
        "history": None,
        "severity": "ASCII",
        "count": 1,
        "profiles": [],
        "cases": [check.case],
        "code_points": [],
        "example": check.example,
        "stage": None,
        "rerun": rerun,
        "statements": list(check.statements),
    }

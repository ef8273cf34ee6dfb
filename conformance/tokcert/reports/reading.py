"""Reading a stored report."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

from tokcert.console.errors import InputError
from tokcert.judging.conclusion import EXIT_CODES
from tokcert.judging.outcomes import OUTCOMES
from tokcert.reports.types import Report
from tokcert.storage.files import read_json
from tokcert.storage.migrations import migrated_report, schema_of_report
from tokcert.storage.schemas import validate


def read_report(path: Path) -> Report:
    stored = read_json(path)
    validate(stored, schema_of_report(stored), path)
    report = cast(Report, migrated_report(stored))
    if contradiction := next(_contradictions(report), None):
        raise InputError(
            f"{path}: contradicts itself: {contradiction}. Write it again with --json."
        )
    return report


def _contradictions(report: Report) -> Iterator[str]:
    summary, findings = report["summary"], report["findings"]
    for outcome in OUTCOMES:
        if summary[outcome] != sum(counts[outcome] for counts in report["cases"].values()):
            yield f"the cases do not add up to the summary's `{outcome}`"
    explained = sum(finding["count"] for finding in findings)
    # A document can have several causes.
    if explained != summary["failed"] and not ("comparisons" in report and explained):
        yield "the findings do not add up to the failed checks"
    for profile in (profile for finding in findings for profile in finding["profiles"]):
        # A feature that fails only in passing is partial.
        features = set(report["features"].get(profile, {}).values())
        if report["profiles"].get(profile) != "failed" and not features & {"failed", "partial"}:
            yield f"{profile} has failed checks, and no failed verdict"
    if not EXIT_CODES[report["verdict"]["result"]] and (findings or report["problems"]):
        yield "it passes, though something failed"
    if "failed" in report["models"].values() and "failed" not in report["profiles"].values():
        yield "a model has failed, and no profile"
    is_narrowed = report["selection"]["select"] or report["sweep"] == "none"
    is_whole = not (is_narrowed or summary["known"] or report["interrupted"])
    if "certified" in report["profiles"].values() and not (is_whole and summary["passed"]):
        yield "a profile is certified, though not all of its checks ran and passed"

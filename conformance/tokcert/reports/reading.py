"""Reading a stored report, of this release or an earlier one."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from tokcert.console.errors import InputError
from tokcert.reports.types import OUTCOMES, Report
from tokcert.storage.files import read_json
from tokcert.storage.schemas import validate

_SUITE_OF_FIRST_RELEASE = "ee53d592a381105581b03f973d1fe583b59acd12e01d075e61107ca9fb263c6a"


def read_report(path: Path) -> Report:
    stored = read_json(path)
    if isinstance(stored, dict) and "comparisons" in stored:
        raise InputError(f"{path}: is a report of `compare`. Give one of `tokcert run --json`.")
    validate(stored, "report", path)
    report = _with_later_keys(stored)
    if contradiction := next(_contradictions(report), None):
        raise InputError(
            f"{path}: contradicts itself: {contradiction}. Write it again with "
            "`tokcert run --json`."
        )
    return report


def _with_later_keys(stored: dict[str, Any]) -> Report:
    """Release 0.1.0 wrote none of these. Of its suites, only the whole bundled one can be told."""
    is_bundled = stored["suite"]["digest"] == _SUITE_OF_FIRST_RELEASE
    stored["suite"].setdefault("origin", "bundled" if is_bundled else "own")
    stored.setdefault("models", {})
    for finding in stored["findings"]:
        named = "fault" if finding["fault"] else "rule" if finding["rules"] else "unknown"
        finding.setdefault("basis", named)
        finding.setdefault("suspects", [])
    return cast(Report, stored)


def _contradictions(report: Report) -> Iterator[str]:
    summary, findings = report["summary"], report["findings"]
    for outcome in OUTCOMES:
        if summary[outcome] != sum(counts[outcome] for counts in report["cases"].values()):
            yield f"the cases do not add up to the summary's `{outcome}`"
    if summary["failed"] != sum(finding["count"] for finding in findings):
        yield "the findings do not add up to the failed checks"
    for profile in (profile for finding in findings for profile in finding["profiles"]):
        verdicts = [report["profiles"].get(profile), *report["features"].get(profile, {}).values()]
        if "failed" not in verdicts:
            yield f"{profile} has failed checks, and no failed verdict"
    if "failed" in report["models"].values() and "failed" not in report["profiles"].values():
        yield "a model has failed, and no profile"
    is_narrowed = report["selection"]["select"] or report["sweep"] == "none"
    is_whole = not (is_narrowed or summary["known"] or report["interrupted"])
    if "certified" in report["profiles"].values() and not (is_whole and summary["passed"]):
        yield "a profile is certified, though not all of its checks ran and passed"

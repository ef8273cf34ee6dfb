"""From counts of checks to verdicts and the exit code."""

from collections import Counter

from tokcert.console.exit_codes import FAILED, INTERRUPTED, PASSED, TOO_LITTLE
from tokcert.judging.run import Run
from tokcert.reports.types import Counts, Report, Verdict


def summarize(counts: Counter[str]) -> Counts:
    summary: Counts = {
        "passed": counts["passed"],
        "failed": counts["failed"],
        "unsupported": counts["declined"] + counts["undeclared"],
        "known": counts["known"],
    }
    summary["not_run"] = counts["planned"] - sum(summary.values())
    return summary


def can_certify(run: Run) -> bool:
    has_known_failures = any(counts["known"] for counts in run.results.counts.values())
    is_narrowed = run.selection.select or run.selection.sweep == "none"
    return not (
        is_narrowed or has_known_failures or run.interrupted or run.suite.manifest.get("partial")
    )


def verdicts(run: Run) -> tuple[dict[str, Verdict], dict[str, dict[str, Verdict]]]:
    """The verdict of each profile, and beside it those of the features checked on its models."""
    totals = run.counts_by(lambda slot: (slot.profile, slot.feature))
    is_whole = can_certify(run)
    profiles = {
        profile: _verdict(totals[profile, ""], is_whole)
        for profile in run.suite.manifest["profiles"]
    }
    features: dict[str, dict[str, Verdict]] = {profile: {} for profile in profiles}
    for (profile, feature), counts in sorted(totals.items()):
        if feature:
            features[profile][feature] = _verdict(counts, is_whole)
    return profiles, features


def _verdict(counts: Counter[str], is_whole: bool) -> Verdict:
    # A check that needs two features is no part of a claim to just one of them.
    due = counts["planned"] - counts["undeclared"]
    if counts["failed"]:
        return "failed"
    if counts["declined"] == due:
        return "not claimed"
    return "certified" if is_whole and counts["passed"] == due else "partial"


def exit_code(report: Report, *, gave_known_failures: bool = False) -> int:
    summary, selection = report["summary"], report["selection"]
    if report["interrupted"]:
        return INTERRUPTED
    if summary["failed"] or report["problems"]:
        return FAILED
    if "certified" in report["profiles"].values():
        return PASSED
    is_narrowed = selection["select"] or report["sweep"] == "none" or report["suite"].get("partial")
    return PASSED if summary["passed"] and (is_narrowed or gave_known_failures) else TOO_LITTLE

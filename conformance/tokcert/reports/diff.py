"""What changed between two reports."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from tokcert.console.exit_codes import FAILED, PASSED, TOO_LITTLE
from tokcert.console.text import counted, visible
from tokcert.judging.conclusion import EXIT_CODES
from tokcert.judging.outcomes import OUTCOMES, Counts
from tokcert.judging.verdicts import Verdict
from tokcert.reports import wording
from tokcert.reports.types import Finding, Report

WORSE, BETTER, CHANGED = "worse", "better", "changed"
_NO_CHECKS: Counts = dict.fromkeys(OUTCOMES, 0)


class Change(NamedTuple):
    kind: str
    text: str


class Diff(NamedTuple):
    text: str
    exit_code: int


def diff_reports(old: Report, new: Report) -> Diff:
    cautions = [
        f"NOTE  The {name} differs: {before}, then {after}."
        for (name, before), after in zip(_setup(old).items(), _setup(new).values(), strict=True)
        if before != after
    ]
    sections = {
        "Verdicts": list(_verdicts(old, new)),
        "Findings": list(_findings(old, new)),
        "Cases": list(_cases(old, new, is_like_for_like=not cautions)),
        "Problems": list(_problems(old, new)),
    }
    lines = [f"{wording.title(old)} -> {wording.title(new)}", *cautions]
    if wording.is_own(new):
        lines.append(f"NOTE  {wording.OWN_SUITE}")
    for heading, changes in sections.items():
        changes.sort(key=lambda change: change.kind != WORSE)
        if changes:
            lines += ["", heading, *(f"  {kind:<9}{text}" for kind, text in changes)]
    kinds = [change.kind for changes in sections.values() for change in changes]
    tally = ", ".join(f"{kinds.count(kind):,} {kind}" for kind in (WORSE, BETTER, CHANGED))
    ending, exit_code = f"{tally}." if kinds else "No change.", PASSED
    if old["verdict"]["stopped"] or new["verdict"]["stopped"]:
        ending = f"{tally}. A run stopped early, so what it left out cannot be compared."
        exit_code = TOO_LITTLE
    text = "\n".join(map(visible, [*lines, "", ending]))
    return Diff(text, FAILED if WORSE in kinds else exit_code)


def _problems(old: Report, new: Report) -> Iterator[Change]:
    mended = new["known_failures"]["mended"] if "known_failures" in new else []
    for problem in new["problems"]:
        if problem not in old["problems"]:
            yield Change(BETTER if problem in mended else WORSE, problem)
    results = [report["verdict"]["result"] for report in (old, new)]
    if results[1] == "incomplete" and not (EXIT_CODES[results[0]] or new["verdict"]["stopped"]):
        yield Change(WORSE, f"the run: {' -> '.join(results)}")


def _setup(report: Report) -> dict[str, str]:
    selection = sorted([*report["selection"]["profiles"], *report["selection"]["select"]])
    comparisons = report.get("comparisons", ())
    return {
        "level": report["level"],
        "sweep": report["sweep"],
        "suite": f"{report['suite']['version']} ({report['suite']['digest'][:8]})",
        "selection": " ".join(selection) or "everything",
        "text": " ".join(one["source"].get("sha256", "?")[:8] for one in comparisons)
        or "the suite's",
        "ending": "stopped early" if report["verdict"]["stopped"] else "finished",
    }


def _verdicts(old: Report, new: Report) -> Iterator[Change]:
    olds, news = _all_verdicts(old), _all_verdicts(new)
    # A model that one run had no plain check on has no verdict there. Its profile still has.
    for key in sorted(old["models"].keys() & new["models"].keys()):
        olds[key], news[key] = old["models"][key], new["models"][key]
    for name in olds | news:
        before, after = olds.get(name, "not claimed"), news.get(name, "not claimed")
        if before != after:
            # Known failures keep a verdict from reading `failed`, so then the cases decide.
            was_known = before == "partial" and after == "failed" and old["summary"]["known"]
            is_worse = (
                before == "certified" or after in ("failed", "not claimed")
            ) and not was_known
            kind = WORSE if is_worse else BETTER if after == "certified" else CHANGED
            yield Change(kind, f"{name}: {before} -> {after}")


def _all_verdicts(report: Report) -> dict[str, Verdict]:
    return dict(report["profiles"]) | {
        f"{profile}, {feature}": verdict
        for profile, features in report["features"].items()
        for feature, verdict in features.items()
    }


def _findings(old: Report, new: Report) -> Iterator[Change]:
    """Never a regression by itself: fixing one bug can rename what is left of another."""
    olds, news = _by_name(old), _by_name(new)
    for name in news | olds:
        before, after = (sum(one["count"] for one in side[name]) for side in (olds, news))
        if not before:
            yield Change(CHANGED, f"new: {name}, {counted(after, 'check')}")
        elif not after:
            yield Change(CHANGED, f"gone: {name}, {counted(before, 'check')}")
        elif before != after:
            yield Change(CHANGED, f"{name}: {before:,} -> {counted(after, 'check')}")
        elif _answers(olds[name]) != _answers(news[name]):
            yield Change(CHANGED, f"{name}: another input or answer in its example")


def _by_name(report: Report) -> dict[str, list[Finding]]:
    findings = defaultdict(list)
    for finding in report["findings"]:
        findings[wording.finding_name(finding)].append(finding)
    return findings


def _answers(findings: list[Finding]) -> list[tuple[Any, Any]]:
    examples = (finding["example"] for finding in findings)
    return [(one["text"], one["actual"]) for one in examples if one]


def _cases(old: Report, new: Report, *, is_like_for_like: bool) -> Iterator[Change]:
    for case in sorted(old["cases"].keys() | new["cases"].keys()):
        before, after = old["cases"].get(case, _NO_CHECKS), new["cases"].get(case, _NO_CHECKS)
        more = {outcome: after[outcome] - before[outcome] for outcome in _NO_CHECKS}
        more_wrong = more["failed"] + more["known"]
        # Under another setup, the number of checks that pass says nothing.
        more_passed = more["passed"] if is_like_for_like else 0
        is_worse = more_wrong > 0 or (more["failed"] > 0 and not more_wrong) or more_passed < 0
        is_better = more["passed"] > 0 and (more_wrong < 0 or is_like_for_like)
        if is_worse or is_better or more["failed"] or more["known"]:
            kind = WORSE if is_worse else BETTER if is_better else CHANGED
            sides = (
                wording.tally(one) if any(one.values()) else "absent" for one in (before, after)
            )
            yield Change(kind, f"{case}: {' -> '.join(sides)}")

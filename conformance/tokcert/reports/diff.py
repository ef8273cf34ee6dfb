"""What changed between two reports."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from tokcert.reports import wording
from tokcert.reports.types import (
    OUTCOMES,
    Counts,
    Report,
    RunFinding,
    Verdict,
)
from tokcert.reports.wording import counted, visible

WORSE, BETTER, CHANGED = "worse", "better", "changed"
_NO_CHECKS: Counts = dict.fromkeys(OUTCOMES, 0)


class Change(NamedTuple):
    kind: str
    text: str


class Comparison(NamedTuple):
    text: str
    has_regression: bool


def compare(old: Report, new: Report) -> Comparison:
    cautions = [
        f"NOTE  The {name} differs: {before}, then {after}."
        for (name, before), after in zip(_setup(old).items(), _setup(new).values(), strict=True)
        if before != after
    ]
    sections = {
        "Verdicts": list(_verdicts(old, new)),
        "Findings": list(_findings(old, new)),
        "Cases": list(_cases(old, new, is_like_for_like=not cautions)),
        "Problems": [Change(WORSE, one) for one in new["problems"] if one not in old["problems"]],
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
    lines += ["", f"{tally}." if kinds else "No change."]
    return Comparison("\n".join(map(visible, lines)), WORSE in kinds)


def _setup(report: Report) -> dict[str, str]:
    selection = sorted([*report["selection"]["profiles"], *report["selection"]["select"]])
    return {
        "level": report["level"],
        "sweep": report["sweep"],
        "suite": f"{report['suite']['version']} ({report['suite']['digest'][:8]})",
        "selection": " ".join(selection) or "everything",
        "ending": "interrupted" if report["interrupted"] else "finished",
    }


def _verdicts(old: Report, new: Report) -> Iterator[Change]:
    olds, news = _all_verdicts(old), _all_verdicts(new)
    # An earlier release's report has no verdicts for models.
    if old["models"] and new["models"]:
        olds, news = olds | old["models"], news | new["models"]
    for name in olds | news:
        before, after = olds.get(name, "not claimed"), news.get(name, "not claimed")
        if before != after:
            is_worse = before == "certified" or after in ("failed", "not claimed")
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


def _by_name(report: Report) -> dict[str, list[RunFinding]]:
    findings = defaultdict(list)
    for finding in report["findings"]:
        findings[wording.finding_name(finding)].append(finding)
    return findings


def _answers(findings: list[RunFinding]) -> list[tuple[Any, Any]]:
    return [(one["example"]["text"], one["example"]["actual"]) for one in findings]


def _cases(old: Report, new: Report, *, is_like_for_like: bool) -> Iterator[Change]:
    for case in sorted(old["cases"].keys() | new["cases"].keys()):
        before, after = old["cases"].get(case, _NO_CHECKS), new["cases"].get(case, _NO_CHECKS)
        more = {outcome: after[outcome] - before[outcome] for outcome in _NO_CHECKS}
        more_wrong = more["failed"] + more["known"]
        # Under another setup, the number of checks that pass says nothing.
        more_passed = more["passed"] if is_like_for_like else 0
        is_worse = more["failed"] > 0 or more_wrong > 0 or more_passed < 0
        is_better = more["passed"] > 0 and (more_wrong < 0 or is_like_for_like)
        if is_worse or is_better or more["failed"] or more["known"]:
            kind = WORSE if is_worse else BETTER if is_better else CHANGED
            sides = (
                wording.tally(one) if any(one.values()) else "absent" for one in (before, after)
            )
            yield Change(kind, f"{case}: {' -> '.join(sides)}")

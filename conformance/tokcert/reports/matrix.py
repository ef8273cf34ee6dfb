"""Many reports side by side, as a Markdown table."""

from collections.abc import Sequence

from tokcert.reports import wording
from tokcert.reports.markdown import code, table
from tokcert.reports.types import Report
from tokcert.suite.model import is_stock_profile

_NOTHING = "–"


def matrix(reports: Sequence[Report]) -> str:
    """A row for each report, and a column for each stock profile that any of them claims."""
    claimed = {profile for report in reports for profile in wording.claimed(report)}
    names = dict.fromkeys(profile for report in reports for profile in report["profiles"])
    stock = [name for name in names if name in claimed and is_stock_profile(name)]
    conditions = [wording.conditions(report) for report in reports]
    header = ["Implementation", *map(code, stock), "Options", "Robustness", "Features"]
    rows = [
        [code(wording.title(report)), *(_verdict(report, name) for name in stock), *_shares(report)]
        for report in reports
    ]
    legend = (
        "In brackets: the number of findings. Options, robustness and features: "
        f"verdicts certified, of those claimed. {_NOTHING} is not claimed."
    )
    if any(map(wording.is_own, reports)):
        legend += " An own suite is not the bundled one, and may hold few checks or other models."
    if any(map(wording.models_certified_alone, reports)):
        header.append("Models certified")
        rows = [[*row, _models(report)] for row, report in zip(rows, reports, strict=True)]
    if len(set(conditions)) > 1:
        header.append("Run at")
        rows = [[*row, code(condition)] for row, condition in zip(rows, conditions, strict=True)]
    else:
        legend += f" All at {code(conditions[0])}."
    return f"{table(header, rows)}\n\n{legend}\n"


def _verdict(report: Report, profile: str) -> str:
    verdict = wording.claimed(report).get(profile, _NOTHING)
    if verdict == "failed":
        return f"failed ({sum(profile in finding['profiles'] for finding in report['findings'])})"
    shown = wording.qualified("certified", report) if verdict == "certified" else verdict
    return "**certified**" if shown == "certified" else shown


def _models(report: Report) -> str:
    return _share(list(report["models"].values()))


def _shares(report: Report) -> list[str]:
    verdicts = report["profiles"].items()
    return [
        _share([verdict for name, verdict in verdicts if name.endswith("-options")]),
        _share([verdict for name, verdict in verdicts if name.endswith("-robustness")]),
        _share([verdict for row in report["features"].values() for verdict in row.values()]),
    ]


def _share(verdicts: list[str]) -> str:
    claimed = len(verdicts) - verdicts.count("not claimed")
    return f"{verdicts.count('certified')}/{claimed}" if claimed else _NOTHING

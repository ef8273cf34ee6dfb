"""The report on a terminal, or in a CI log."""

from rich.console import Console
from rich.text import Text

from tokcert.console.text import counted, visible
from tokcert.reports import wording
from tokcert.reports.example_wording import example_rows
from tokcert.reports.types import (
    Finding,
    Report,
)
from tokcert.reports.verdict_wording import not_checked_lines, verdict_line

_COLOURS = {"certified": "green", "failed": "red", "partial": "yellow", "not claimed": "dim"}
_FINDINGS_SHOWN = 20
_HOW_TO_KEEP = "# Save as DIR/cases/found.toml, for: tokcert generate --spec DIR --model M"


def print_report(report: Report, console: Console | None = None) -> None:
    # Lines are left whole, so that an input or a command can be copied.
    console = console or Console(soft_wrap=True, highlight=False)
    scope = "beside upstream" if "comparisons" in report else f"sweep {report['sweep']}"
    heading = wording.title(report)
    heading += "" if "inspection" in report else f", level {report['level']}, {scope}"
    lines = [Text(heading, "bold"), Text()]
    for finding in report["findings"][:_FINDINGS_SHOWN]:
        lines += [*finding_lines(finding), Text()]
    if (more := len(report["findings"]) - _FINDINGS_SHOWN) > 0:
        lines += [Text(f"...and {counted(more, 'finding')} more: see --html."), Text()]
    lines += (Text.assemble(("FAIL  ", "bold red"), visible(one)) for one in report["problems"])
    lines += (Text.assemble(("NOTE  ", "yellow"), remark) for remark in wording.remarks(report))
    if lines[-1]:
        lines.append(Text())
    lines += [*map(Text, wording.comparison_lines(report))] or _verdict_lines(report)
    lines += [Text(), Text(verdict_line(report), "bold")]
    lines += (Text(f"  {line}") for line in not_checked_lines(report))
    lines += [Text(), Text(f"{wording.totals(report)}.", "bold")]
    found = (one.get("in_documents") for one in report["findings"][:_FINDINGS_SHOWN])
    if cases := dict.fromkeys(one["case"] for one in found if one and one["case"]):
        lines += map(Text, ["", _HOW_TO_KEEP, *cases])
    console.print(Text("\n").join(lines))


def finding_lines(finding: Finding) -> list[Text]:
    heading = [wording.finding_profiles(finding), *finding["rules"], wording.extent(finding)]
    lines = [Text.assemble(("FAIL  ", "bold red"), (visible("   ".join(heading)), "bold"))]
    if finding["rule_text"]:
        lines.append(Text(f"  {visible(finding['rule_text'])}"))
    rows = example_rows(finding["example"]) + wording.finding_rows(finding)
    return lines + [Text.assemble((f"  {label:<10}", "dim"), value) for label, value in rows]


def _verdict_lines(report: Report) -> list[Text]:
    claimed = wording.claimed(report)
    if not claimed:
        return [Text(wording.why_no_verdicts(report))]
    width = max(map(len, claimed)) + 2
    lines = []
    for profile, verdict in claimed.items():
        shown = f"{wording.qualified(verdict, report):<9}  "
        line = Text.assemble(visible(profile).ljust(width), (shown, _COLOURS[verdict]))
        parts = []
        for kind in ("failed", "partial", "certified"):
            features = [name for name, one in report["features"][profile].items() if one == kind]
            if features:
                colour = "red" if kind == "failed" else "dim"
                parts.append(Text(visible(f"{', '.join(features)}: {kind}"), colour))
        line.append(Text("; ").join(parts))
        line.rstrip()
        lines.append(line)
    if models := wording.models_certified_alone(report):
        label = f"models {wording.qualified('certified', report)}"
        lines.append(Text.assemble((label, "green"), f": {', '.join(models)}"))
    # Of a narrowed run, the other profiles were not asked for.
    unclaimed = [] if any(report["selection"].values()) else wording.unclaimed(report)
    if unclaimed:
        lines.append(Text(f"not claimed: {visible(', '.join(unclaimed))}", "dim"))
    return lines

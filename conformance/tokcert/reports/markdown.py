"""The report as Markdown, for a pull request or a job summary.

Text from outside goes in code, where it cannot be markup, a link or a mention.
"""

import re
from collections.abc import Iterable, Sequence

from tokcert.console.text import counted, harmless, visible
from tokcert.reports import wording
from tokcert.reports.terminal import finding_lines
from tokcert.reports.types import Report
from tokcert.reports.verdict_wording import not_checked_lines, verdict_line

_MARKS = {"certified": "✅", "failed": "❌", "partial": "🟡"}
_LONGEST_COMMENT = 60_000
"""GitHub takes 65,536 characters in a comment."""
_LINES_SHOWN = 20
_LONGEST_LINE = 600
_FINDINGS_OPEN = 3


def report_markdown(report: Report) -> str:
    parts = [
        f"## tokcert: {code(wording.title(report))}",
        f"**{wording.totals(report)}** at {code(wording.conditions(report))}",
        _fenced([verdict_line(report), *(f"  {line}" for line in not_checked_lines(report))]),
        _fenced(shares) if (shares := wording.comparison_lines(report)) else _verdicts(report),
    ]
    if models := wording.models_certified_alone(report):
        verdict = wording.qualified("certified", report)
        parts.append(f"Models {verdict}: {', '.join(map(code, models[:_LINES_SHOWN]))}")
    for heading, lines in ("Problems", report["problems"]), ("Notes", wording.remarks(report)):
        if more := max(0, len(lines) - _LINES_SHOWN):
            lines = [*lines[:_LINES_SHOWN], f"...and {more:,} more."]
        if lines:
            parts += [f"### {heading}", _fenced(map(visible, lines))]
    findings = report["findings"]
    if findings:
        parts.append(f"### {counted(len(findings), 'finding')}")
    for at, finding in enumerate(findings):
        block = _fenced(line.plain for line in finding_lines(finding))
        if sum(map(len, parts)) + len(block) > _LONGEST_COMMENT:
            parts.append(f"...and {len(findings) - at:,} more, which `--html` shows.")
            break
        if at == _FINDINGS_OPEN:
            parts.append(f"<details><summary>{len(findings) - at:,} more</summary>")
        parts.append(block)
    if any(part.startswith("<details>") for part in parts):
        parts.append("</details>")
    return "\n\n".join(parts) + "\n"


def _verdicts(report: Report) -> str:
    rows = []
    for profile, verdict in wording.claimed(report).items():
        features = report["features"][profile].items()
        marked = (f"{_MARKS[one]} {code(name)}" for name, one in features if one in _MARKS)
        shown = f"{_MARKS[verdict]} {wording.qualified(verdict, report)}"
        rows.append([code(profile), shown, " ".join(marked)])
    if not rows:
        return wording.why_no_verdicts(report)
    return table(["Profile", "Verdict", "Features"], rows)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(_cell, cells))} |" for cells in lines)


def _cell(markdown: str) -> str:
    # Renderers disagree about an escaped bar inside code, so it is spelled as other odd text is.
    return markdown.replace("|", r"\u007c")


def code(text: str) -> str:
    text = _clipped(visible(text)).strip() or "?"
    ticks, pad = "`" * (_most_backticks(text) + 1), " " if "`" in text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def _fenced(lines: Iterable[str]) -> str:
    text = "\n".join(map(_clipped, lines))
    fence = "`" * max(3, _most_backticks(text) + 1)
    return f"{fence}text\n{text}\n{fence}"


def _clipped(text: str) -> str:
    text = harmless(text)
    return f"{text[:_LONGEST_LINE]}..." if len(text) > _LONGEST_LINE else text


def _most_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)

"""A comparison's report as lines of text."""

from collections.abc import Iterator

from tokcert.reports.wording import (
    blame_rows,
    conversion_lines,
    counted,
    example_rows,
    title,
    visible,
)
from tokcert_generator.compare.types import (
    ComparisonFinding,
    ComparisonReport,
    ComparisonResult,
    DocumentSource,
)

_CAUSES_SHOWN = 10


def report_lines(report: ComparisonReport) -> Iterator[str]:
    yield f"{title(report)} beside upstream, level {report['level']}"
    cases = []
    for comparison in report["comparisons"]:
        yield from ("", *_summary(comparison))
        failing = [one for one in comparison["causes"] if not one["exact_only"]]
        accepted = [one for one in comparison["causes"] if one["exact_only"]]
        for cause in failing[:_CAUSES_SHOWN] + accepted:
            fails = report["level"] == "exact" or not cause["exact_only"]
            yield from ("", *_cause(cause, "FAIL" if fails else "NOTE", comparison["source"]))
            cases += [cause["case"]] if fails and cause["case"] else []
        if rest := failing[_CAUSES_SHOWN:]:
            yield from ("", f"...and {counted(len(rest), 'cause')} more: see --json.")
        yield from (f"NOTE  {visible(note)}" for note in comparison["notes"])
    yield ""
    yield from (f"FAIL  {visible(problem)}" for problem in report["problems"])
    yield from (f"NOTE  {visible(note)}" for note in [*conversion_lines(report), *report["notes"]])
    if report["interrupted"]:
        yield "NOTE  The comparison was interrupted, so this report is partial."
    elif not report["problems"] and not any(one["documents"] for one in report["comparisons"]):
        yield "Nothing was compared."
    if cases:
        yield from (
            "",
            "# Save as DIR/cases/found.toml, for: tokcert generate --spec DIR --model M",
        )
        yield from dict.fromkeys(cases)


def _summary(comparison: ComparisonResult) -> Iterator[str]:
    source = comparison["source"]
    origin = source.get("corpus") or f"fuzzing with seed {source['seed']}"
    yield visible(f"{comparison['model']} ({comparison['format']}), {origin}")
    for label, documents, tokens in (
        ("differ", comparison["differing_documents"], comparison["differing_tokens"]),
        ("exact only", comparison["exact_only_documents"], comparison["exact_only_tokens"]),
    ):
        of_documents = _share(documents, comparison["documents"], "document")
        yield f"  {label:<12}{of_documents}, {_share(tokens, comparison['tokens'], 'token')}"


def _share(part: int, whole: int, noun: str) -> str:
    return f"{part:,} of {counted(whole, noun)}" + (
        f" ({100 * part / whole:.3g}%)" if part and whole else ""
    )


def _cause(cause: ComparisonFinding, verdict: str, source: DocumentSource) -> Iterator[str]:
    extent = f"{counted(cause['documents'], 'document')}, {counted(cause['tokens'], 'token')}"
    first = f"first at {'line' if 'corpus' in source else 'input'} {cause['first']:,}"
    yield f"{verdict}  " + "   ".join([*cause["rules"], extent, first])
    if cause["rule_text"]:
        yield f"  {visible(cause['rule_text'])}"
    rows = example_rows(cause["examples"][0]) if cause["examples"] else []
    for label, value in [*rows, ("why", visible(cause["explanation"])), *blame_rows(cause)]:
        yield f"  {label:<10}{value}"

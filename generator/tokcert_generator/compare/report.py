"""A comparison as JSON. The terminal's view is made from it."""

import json
from collections.abc import Iterator

from tokcert.console.exit_codes import BAD_INPUT, FAILED, INTERRUPTED, PASSED, TOO_LITTLE
from tokcert.reports.examples import build_example
from tokcert.storage.bundled import bundled
from tokcert.storage.canonical import digest_of
from tokcert.suite.records import Record
from tokcert_generator.compare.compared_model import ComparedModel
from tokcert_generator.compare.tally import NOT_EXAMINED, CauseTally, Tally
from tokcert_generator.compare.types import (
    ComparisonFinding,
    ComparisonReport,
    ComparisonResult,
    DocumentSource,
)
from tokcert_generator.spec.adrs import Rule, read_adrs, standing_rules
from tokcert_generator.spec.subjects import read_subjects


def describe(
    tally: Tally, compared: ComparedModel, source: DocumentSource, level: str
) -> ComparisonResult:
    rules = standing_rules(read_adrs(bundled("spec") / "adr")) if tally.causes else {}
    causes = sorted(
        (cause for cause in tally.causes if cause.documents),
        key=lambda one: (one.is_exact_only, one.kind == NOT_EXAMINED, -one.documents, one.first),
    )
    counts = tally.counts
    differs = counts["differing_documents"] or (level == "exact" and counts["exact_only_documents"])
    return {
        "model": compared.model.name,
        "format": compared.model.format,
        "source": source,
        "failed": bool(differs or tally.is_cut_short),
        "documents": counts["documents"],
        "tokens": counts["tokens"],
        "differing_documents": counts["differing_documents"],
        "differing_tokens": counts["differing_tokens"],
        "exact_only_documents": counts["exact_only_documents"],
        "exact_only_tokens": counts["exact_only_tokens"],
        "skipped": counts["skipped"],
        "not_run": counts["not_run"],
        "causes": [_finding(one, rules.get(one.cause.rule or ""), compared) for one in causes],
        "notes": [*_notes(tally, compared), *tally.notes],
    }


def _finding(tally: CauseTally, rule: Rule | None, compared: ComparedModel) -> ComparisonFinding:
    examples = [
        build_example(
            compared.model,
            lambda: compared.vocabulary,
            Record(seen.text),
            aspect="ids",
            expected=seen.expected,
            actual=None if seen.error else seen.actual,
            error=seen.error,
        )
        for seen in tally.cause.failures
    ]
    return {
        "kind": tally.kind,
        "exact_only": tally.is_exact_only,
        **tally.cause.finding(rule.text if rule else None),
        "documents": tally.documents,
        "tokens": tally.tokens,
        "first": tally.first,
        "examples": examples,
        "case": _case(tally, compared.model.key) if examples else None,
    }


def _case(tally: CauseTally, model_key: str) -> str:
    """Its id comes from its content, so cases from several runs can share a file."""
    cause = tally.cause
    texts = [seen.text for seen in cause.failures]
    table: dict[str, str | list[str]] = {
        "id": f"{cause.fault or 'mismatch'}-{digest_of([model_key, texts])[:8]}",
        "rules": [cause.rule or read_subjects().general_rule],
        "models": [model_key],
        "texts": texts,
    }
    if tally.is_exact_only:
        table["level"] = "exact"
    lines = (f"{key} = {_toml(value)}\n" for key, value in table.items())
    return "[[case]]\n" + "".join(lines)


def _toml(value: str | list[str]) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    # In ASCII, so that no terminal, locale or editor changes it on its way into a file.
    spelled = json.dumps(value, ensure_ascii=False)  # JSON's escapes are TOML's too.
    return "".join(one if " " <= one <= "~" else _escape(ord(one)) for one in spelled)


def _escape(point: int) -> str:
    return f"\\u{point:04X}" if point <= 0xFFFF else f"\\U{point:08X}"


def _notes(tally: Tally, compared: ComparedModel) -> Iterator[str]:
    if skipped := tally.counts["skipped"]:
        yield (
            f"{skipped:,} were skipped: upstream has no answer, or they spell an added token and "
            "the adapter does not declare added_tokens"
            + (", or the copy cannot be asked them." if compared.copy else ".")
        )
    if compared.refusal:
        yield (
            f"The reference does not reproduce this model ({compared.refusal}), so core accepts "
            "ties, but no other Unicode tables and no fix of an upstream bug."
        )


def exit_code(report: ComparisonReport) -> int:
    if report["interrupted"]:
        return INTERRUPTED
    if report["problems"] or any(one["failed"] for one in report["comparisons"]):
        return FAILED
    if report["bad_lines"]:
        return BAD_INPUT
    return PASSED if any(one["documents"] for one in report["comparisons"]) else TOO_LITTLE

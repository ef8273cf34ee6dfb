"""A comparison as JSON. The terminal's view is made from it."""

import json
from collections.abc import Iterator
from typing import Any

from tokcert.console.exit_codes import BAD_INPUT, FAILED, INTERRUPTED, PASSED, TOO_LITTLE
from tokcert.diagnosis.no_answer import EXPLANATIONS
from tokcert.storage.bundled import bundled
from tokcert.storage.canonical import digest_of
from tokcert_generator.compare.pairing import Observation
from tokcert_generator.compare.referee import Referee
from tokcert_generator.compare.tally import IDS, IN_COMPANY, UNEXAMINED, Cause, Tally
from tokcert_generator.faults.fault import all_faults
from tokcert_generator.own_model.selection import SAME_IDS
from tokcert_generator.spec.adrs import read_adrs, standing_rules

Table = dict[str, Any]

_COUNTS = (
    *("documents", "tokens", "differing_documents", "differing_tokens"),
    *("exact_only_documents", "exact_only_tokens", "skipped", "not_run"),
)
_EXPLANATIONS = {kind: f"{text}." for kind, text in EXPLANATIONS.items()} | {
    IDS: "No catalogued fault gives these answers, so no rule is named.",
    IN_COMPANY: "Asked alone, this text is not answered in the same wrong way. Look for state "
    "that is kept between texts.",
    UNEXAMINED: "These were not examined, since so much differs. Some may be exact only. Mend "
    "the other causes, and compare again.",
}


def describe(tally: Tally, referee: Referee, source: Table, level: str) -> Table:
    """What one source of documents showed on one model."""
    model = referee.model
    rules = standing_rules(read_adrs(bundled("spec") / "adr")) if tally.causes else {}
    causes = sorted(
        (cause for cause in tally.causes if cause.documents),
        key=lambda one: (one.is_exact_only, one.kind == UNEXAMINED, -one.documents, one.first),
    )
    counts = {name: tally.counts[name] for name in _COUNTS}
    failed = counts["differing_documents"] + counts["exact_only_documents"] * (level == "exact")
    return {
        "model": model.name,
        "format": model.format,
        "source": source,
        "failed": bool(failed or tally.is_cut_short),
        **counts,
        "causes": [
            {
                "kind": cause.kind,
                "exact_only": cause.is_exact_only,
                "rules": [cause.rule] if cause.rule else [],
                "rule_text": rules[cause.rule].text if cause.rule in rules else None,
                "fault": cause.fault,
                "explanation": _explanation(cause),
                "documents": cause.documents,
                "tokens": cause.tokens,
                "first": cause.first,
                "examples": [_example(seen, referee) for seen in cause.examples],
                "case": _case(cause, model.key) if cause.examples else None,
            }
            for cause in causes
        ],
        "notes": [*_notes(tally, referee), *tally.notes],
    }


def _explanation(cause: Cause) -> str:
    if cause.fault:
        return f"{all_faults()[cause.fault].symptom} Matches the fault {cause.fault}."
    return "The core level accepts this." if cause.is_exact_only else _EXPLANATIONS[cause.kind]


def _example(seen: Observation, referee: Referee) -> Table:
    """With the keys of an example in a certificate."""
    spell = referee.vocabulary.spell
    actual = None if seen.error else seen.actual
    return {
        "model": referee.model.name,
        "format": referee.model.format,
        "aspect": "ids",
        "text": seen.text,
        "pair": None,
        "add_special_tokens": False,
        "expected": seen.expected,
        "actual": actual,
        "trouble": str(seen.error) if seen.error else None,
        "expected_tokens": spell(seen.expected or []),
        "actual_tokens": None if actual is None else spell(actual),
    }


def _case(cause: Cause, model_key: str) -> str:
    """Its id comes from its content, so cases from several runs can share a file."""
    texts = [seen.text for seen in cause.examples]
    table: Table = {
        "id": f"{cause.fault or 'mismatch'}-{digest_of([model_key, texts])[:8]}",
        "rules": [cause.rule or SAME_IDS],
        "models": [model_key],
        "texts": texts,
        **({"level": "exact"} if cause.is_exact_only else {}),
    }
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


def _notes(tally: Tally, referee: Referee) -> Iterator[str]:
    if skipped := tally.counts["skipped"]:
        yield (
            f"{skipped:,} were skipped: upstream has no answer, or they spell an added token and "
            "the adapter does not declare added_tokens."
        )
    if referee.refusal:
        yield (
            f"The reference does not reproduce this model ({referee.refusal}), so core accepts "
            "ties, but no other Unicode tables and no mended upstream bug."
        )


def exit_code(report: Table) -> int:
    if report["interrupted"]:
        return INTERRUPTED
    if report["problems"] or any(one["failed"] for one in report["comparisons"]):
        return FAILED
    if report["bad_lines"]:
        return BAD_INPUT
    return PASSED if any(one["documents"] for one in report["comparisons"]) else TOO_LITTLE

"""A cause of differing documents, as a finding, with its examples as a TOML case."""

import json
from dataclasses import replace

from tokcert.judging.plan import Batch, Slot
from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.reports.examples import example_of
from tokcert.reports.findings import finding_of
from tokcert.reports.types import Finding
from tokcert.storage.canonical import digest_of
from tokcert.suite.groups import Group
from tokcert.suite.records import Record
from tokcert_generator.compare.side_by_side import Observation
from tokcert_generator.compare.tally import CauseTally
from tokcert_generator.spec.subjects import read_subjects


def finding_for(tally: CauseTally, slot: Slot, run: Run, rerun: str) -> Finding:
    batch = Batch(slot, Group(slot.case, slot.model), "ids", (), ())

    def difference(seen: Observation) -> Difference:
        actual = None if seen.error else seen.actual
        return Difference(
            batch, "ids", 0, seen.expected, actual, seen.error, held_record=Record(seen.text)
        )

    # No document is shown that was not shrunk: it may be private.
    failures = [difference(seen) for seen in tally.examples or [Observation("", [], [])]]
    finding = finding_of(replace(tally.cause, failures=failures), run)
    examples = [example_of(one, run.suite) for one in failures] if tally.examples else []
    case = _case(tally, slot.model) if examples else None
    return {
        **finding,
        "count": tally.documents,
        "example": next(iter(examples), None),
        "examples": examples,
        "in_documents": {"tokens": tally.tokens, "first": tally.first, "case": case},
        "rerun": rerun,
    }


def _case(tally: CauseTally, model_key: str) -> str:
    """Its id comes from its content, so cases from several runs can share a file."""
    cause = tally.cause
    texts = [seen.text for seen in tally.examples]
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

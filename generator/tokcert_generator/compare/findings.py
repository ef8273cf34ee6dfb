"""The causes of differing documents, as findings, each with its examples as a TOML case."""

import json
from collections.abc import Sequence
from contextlib import suppress

from tokcert.diagnosis.cause import Cause, Naming
from tokcert.diagnosis.leads import cause_of, joined
from tokcert.diagnosis.naming import Namer, Probes
from tokcert.diagnosis.questions import Observation, Question
from tokcert.faults.fault import all_faults
from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.protocol.session import RunStopped
from tokcert.reports.examples import example_of
from tokcert.reports.findings import finding_of
from tokcert.reports.types import Finding
from tokcert.storage.canonical import digest_of, has_lone_surrogate
from tokcert_generator.compare.counting import DocumentCounter, LeadTally
from tokcert_generator.own_model.model import OwnModel
from tokcert_generator.own_model.selection import plan_own_model
from tokcert_generator.spec.subjects import read_subjects

_EXAMPLES = 5
_NOT_EXAMINED = (
    "These were not examined, since so much differs. Some may be exact only. Fix the other "
    "causes, and compare again."
)


def findings_of(counter: DocumentCounter, own: OwnModel, run: Run) -> list[tuple[Finding, bool]]:
    """Each with whether `core` accepts it. Those of the most documents come first."""
    tallies = counter.tallies.values()
    wrong = {one.lead: one for one in tallies if one.lead.clues and not one.accepted_because}
    if wrong and not run.was_cut_short:
        with suppress(RunStopped):
            leads = [one for one in wrong if one.clues[0].can_show_a_rule]
            namer = Namer(list(all_faults().values()))
            namer.name(leads, counter.examiner, _probes(own, counter.slot.model))
    causes = [[wrong[lead] for lead in leads] for leads in joined(wrong)]
    causes.sort(key=lambda some: (-_documents(some, counter), min(one.first for one in some)))
    others = (one for one in tallies if one.lead not in wrong)
    causes += ([one] for one in sorted(others, key=lambda one: bool(one.accepted_because)))
    return [(_finding(some, counter, run), bool(some[0].accepted_because)) for some in causes]


def _probes(own: OwnModel, key: str) -> Probes:
    """The plain texts of the cases that would show their rule on this model."""
    probes: dict[str, list[Question]] = {}
    for case in plan_own_model(own, edges_only=True).cases[key]:
        if not (case.broad or case.bulk) and case.op == "encode":
            texts = (one.text for one in case.inputs if not has_lone_surrogate(one.text))
            probes.setdefault(case.rules[0], []).extend(map(Question, texts))
    return probes


def _documents(tallies: Sequence[LeadTally], counter: DocumentCounter) -> int:
    return sum(count for has, count in counter.documents.items() if not has.isdisjoint(tallies))


def _finding(tallies: Sequence[LeadTally], counter: DocumentCounter, run: Run) -> Finding:
    leads, accepted = [one.lead for one in tallies], tallies[0].accepted_because
    if leads[0].clues:
        cause = cause_of(leads, run.suite.characters)
        cause.naming.rule, cause.failures = accepted or cause.naming.rule, [cause.origin]
        origins = (cause.origin, *(origin for lead in leads for origin in lead.origins))
    else:
        # No document is shown that was not examined: it may be private.
        blank = Observation(Question(""), {"ids": []}, {"ids": []}).as_failure(counter.slot)
        cause, origins = Cause(Naming(None), _NOT_EXAMINED, [blank], blank, blank), ()
    shown = list({origin.text: origin for origin in origins}.values())[:_EXAMPLES]
    examples = [example_of(origin, run.suite) for origin in shown]
    return {
        **finding_of(cause, run),
        "count": _documents(tallies, counter),
        "example": next(iter(examples), None),
        "examples": examples,
        "in_documents": {
            "tokens": sum(one.tokens for one in tallies),
            "first": min(one.first for one in tallies),
            "case": _case(cause.naming, shown, is_exact_only=bool(accepted)) if shown else None,
        },
    }


def _case(naming: Naming, shown: list[Difference], *, is_exact_only: bool) -> str:
    """Its id comes from its content, so cases from several runs can share a file."""
    texts, model_key = [one.text for one in shown], shown[0].batch.slot.model
    name = naming.fault.id if naming.fault else "mismatch"
    table: dict[str, str | list[str]] = {
        "id": f"{name}-{digest_of([model_key, texts])[:8]}",
        "rules": [naming.rule or read_subjects().general_rule],
        "models": [model_key],
        "texts": texts,
    }
    if is_exact_only:
        table["level"] = "exact"
    lines = (f"{key} = {_toml(value)}\n" for key, value in table.items())
    return "[[case]]\n" + "".join(lines)


def _toml(value: str | list[str]) -> str:
    # In ASCII, so that no terminal, locale or editor changes it on its way into a file.
    spelled = json.dumps(value, ensure_ascii=False)  # JSON's lists and escapes are TOML's too.
    return "".join(one if " " <= one <= "~" else _escape(ord(one)) for one in spelled)


def _escape(point: int) -> str:
    return f"\\u{point:04X}" if point <= 0xFFFF else f"\\U{point:08X}"

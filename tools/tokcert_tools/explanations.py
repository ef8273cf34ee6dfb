"""Rules, ADRs, cases and faults, told as they stand after every amendment."""

import json
import textwrap
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert.console.text import quoted
from tokcert.faults.fault import Fault, all_faults
from tokcert.storage.bundled import bundled
from tokcert.storage.schemas import suggestion
from tokcert.suite.groups import Group, Kind
from tokcert.suite.records import Record
from tokcert.suite.suite import Suite
from tokcert_generator.spec.adrs import Adr, read_adrs, replacements, with_bundled
from tokcert_generator.spec.cases import read_cases
from tokcert_generator.spec.file_cases import read_file_cases
from tokcert_reference.rules import WITHOUT_CODE, implementations
from tokcert_tools.adr.folders import locate

_EXAMPLES = 6
_IDS_SHOWN = 12
_WIDTH = 100


class Explainer:
    def __init__(self, spec: Path | None = None, oracles: Path | None = None) -> None:
        """A team's `spec` comes beside the bundled one. Its examples are in its `oracles`."""
        self._suite = Suite(oracles)
        folders = locate(spec or bundled("spec"))
        # A team's spec may have cases alone.
        own = (
            []
            if folders.spec and folders.spec.is_dir() and not folders.adrs.exists()
            else read_adrs(folders.adrs)
        )
        adrs = with_bundled(own, folders.adrs)
        self._written = (
            {case.id: case for case in read_cases(folders.spec)} if spec and folders.spec else {}
        )
        self._declared_in = {rule.id: adr for adr in adrs for rule in adr.rules}
        self._adrs = {adr.id: adr for adr in adrs}
        self._rules = {rule.id: rule for adr in adrs for rule in adr.rules}
        self._replaced_by = replacements(adrs)
        self._faults = all_faults()

    def explain(self, name: str) -> Iterator[str]:
        if name.zfill(4) in self._adrs:
            return self._adr(self._adrs[name.zfill(4)])
        if name in self._rules:
            return self._rule(name)
        if name in self._suite.cases or name in self._written:
            return self._case(name)
        if name in self._faults:
            return self._fault(self._faults[name])
        known = [*self._rules, *self._suite.cases, *self._written, *self._faults]
        hint = suggestion(name, known) or " `tokcert list --rules --cases --faults` shows them."
        raise InputError(f"No rule, ADR, case or fault is named {name!r}.{hint}")

    def _adr(self, adr: Adr) -> Iterator[str]:
        yield f"ADR {adr.id}: {adr.title} ({adr.status}, {adr.date or 'undated'})"
        for later in self._adrs.values():
            for verb, targets in (("Amended", later.amends), ("Superseded", later.supersedes)):
                if adr.id in targets:
                    yield f"{verb} by {later.id}: {later.title}"
        for rule in adr.rules:
            yield from ("", *self._in_force(rule.id))
        cases = [case for rule in adr.rules for case in self._cases_of(rule.id)[:1]]
        if cases:
            yield from ("", "Examples", *islice(self._examples(cases, each=1), _EXAMPLES))
        yield from ("", "The record as it was written:", "", *adr.body.splitlines())

    def _rule(self, rule: str) -> Iterator[str]:
        yield from self._in_force(rule)
        while rule in self._replaced_by:
            rule = self._replaced_by[rule][0]
        adr, cases = self._declared_in[rule], self._cases_of(rule)
        yield from ("", f"From ADR {adr.id}: {adr.title}", "")
        if on_files := [one for one in read_file_cases(bundled("spec")) if one["rule"] == rule]:
            yield "It is about a model's files. Changes to a sound folder that break it:"
            for case in on_files:
                changes = case.get("set", {}) | case.get("write", {})
                yield from (
                    f"  {file}: {json.dumps(changes[file], ensure_ascii=False)}" for file in changes
                )
            return
        yield from (*_code_of(rule), "", "Examples")
        yield from islice(self._examples(cases, each=3), _EXAMPLES)
        yield from ("", *_wrapped(f"Cases: {', '.join(cases)}", indent=""))
        for fault in (fault for fault in self._faults.values() if fault.rule == rule):
            yield from ("", f"Fault {fault.id}", *_wrapped(fault.symptom))

    def _case(self, case: str) -> Iterator[str]:
        written = self._written.get(case)
        entry = self._suite.cases.get(case) or {
            "models": [*written.profiles, *written.models] if written else [],
            "rules": written.rules if written else [],
        }
        yield from _wrapped(f"Case {case} runs on {', '.join(entry['models'])}.", indent="")
        for rule in entry["rules"]:
            yield from ("", *self._in_force(rule))
        yield from ("", "Examples", *self._examples([case], each=3 * _EXAMPLES))

    def _fault(self, fault: Fault) -> Iterator[str]:
        yield from (f"Fault {fault.id}", *_wrapped(fault.symptom), "", *self._in_force(fault.rule))
        yield from ("", "It replaces this step of the reference", f"  {fault.step_name}")
        yield from ("", "Examples of its rule")
        yield from islice(self._examples(self._cases_of(fault.rule), each=3), _EXAMPLES)

    def _in_force(self, rule_id: str) -> Iterator[str]:
        successors = self._replaced_by.get(rule_id)
        if successors:
            yield f"{rule_id} no longer holds. It was replaced by:"
            yield from (line for successor in successors for line in self._in_force(successor))
            return
        rule = self._rules[rule_id]
        yield from (rule_id, *_wrapped(rule.text))
        for name, text in rule.variants.items():
            yield from _wrapped(f"Permitted variant {name}: {text}")

    def _cases_of(self, rule: str) -> list[str]:
        """Those that isolate the rule come first."""
        cases = {case: entry for case, entry in self._suite.cases.items() if rule in entry["rules"]}
        written = [
            id for id, case in self._written.items() if rule in case.rules and id not in cases
        ]
        return written + sorted(
            cases, key=lambda case: (cases[case]["broad"], cases[case]["rules"][0] != rule)
        )

    def _groups(self, case: str, model: str) -> list[Group]:
        groups = self._suite.groups(self._suite.models[model])
        return [group for group in groups if group.case == case]

    def _examples(self, cases: list[str], *, each: int) -> Iterator[str]:
        for case in cases:
            if case not in self._suite.cases:
                texts = (quoted(one.text) for one in self._written[case].inputs[:each])
                yield from (f"  {text}, whose answer --oracles would show" for text in texts)
                continue
            for group in self._groups(case, self._suite.cases[case]["models"][0]):
                if group.context:
                    yield f"  {quoted(group.context)} with each code point, on {group.model}"
                inputs, count = self._suite.inputs(group), group.count or len(group.inputs)
                yield from (self._example(group, inputs[at]) for at in range(min(each, count)))

    def _example(self, group: Group, record: Record) -> str:
        model = self._suite.models[group.model]
        if group.kind is Kind.REFUSAL:
            return f"  {model.path} is refused"
        ids = record.token_ids[:_IDS_SHOWN]
        tokens = " ".join(token or "<?>" for token in self._suite.vocabulary(model).spell(ids))
        spelled = f"{tokens} {ids}".lstrip()
        if ids != record.token_ids:
            spelled += " ..."
        texts = (quoted(text) for text in (record.text, record.pair) if text is not None)
        given = " with ".join(texts)
        if not isinstance(record.input, str):
            given = f"{group.op} {spelled if ids else record.input}"
        answers = (
            spelled if name == "ids" else _shown(name, value)
            for name, value in record.answer.items()
        )
        return f"  {given} gives {', '.join(answers)}, on {group.model}"


def _code_of(rule: str) -> list[str]:
    if rule in WITHOUT_CODE:
        return ["The reference has no code for it", *_wrapped(WITHOUT_CODE[rule])]
    names = implementations().get(rule, [])
    return (
        ["In the reference", *(f"  {name}" for name in names)]
        if names
        else ["It is your own rule."]
    )


def _shown(name: str, value: str | list[object]) -> str:
    return quoted(value) if isinstance(value, str) else f"{name} {value[:_IDS_SHOWN]}"


def _wrapped(text: str, indent: str = "  ") -> list[str]:
    return textwrap.wrap(
        text, _WIDTH, initial_indent=indent, subsequent_indent="  ", break_on_hyphens=False
    )

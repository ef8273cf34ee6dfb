"""Which of the bundled cases run on the user's model, and which of them keep their rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

from tokcert.storage.bundled import bundled
from tokcert.storage.canonical import has_lone_surrogate
from tokcert_generator.formats.build import build_model
from tokcert_generator.own_model.model import OwnModel
from tokcert_generator.own_model.pipeline import Step, steps_of
from tokcert_generator.recording.plan import Plan
from tokcert_generator.spec.adrs import number_of, read_adrs
from tokcert_generator.spec.cases import Case, read_cases
from tokcert_generator.spec.declarations import REFUSED, Declaration, models_of, read_declarations

SAME_IDS = "0237.same-ids"

# The sections of a pipeline that the rules of an ADR, or single rules, are about.
_SECTIONS = {
    (): ("0215", "0237", "0236.spans", "0236.tokens"),
    ("normalizer",): ("0014", "0204", "0220", "0222"),
    ("pre_tokenizer",): ("0211", "0223", "0224", "0225"),
    ("normalizer", "pre_tokenizer"): ("0144", "0146", "0201", "0210.cjk-range"),
    ("model",): (
        *("0013", "0200", "0202", "0205", "0206", "0207", "0209", "0210", "0213", "0221"),
        *("0226", "0227", "0228", "0230", "0231"),
    ),
    ("pre_tokenizer", "model"): ("0212",),
    ("added_tokens",): ("0232",),
    ("post_processor",): ("0233", "0236.inserted", "0236.pair", "0236.trim"),
    ("limits",): ("0234",),
    ("decoder",): ("0203", "0208", "0214", "0235"),
}
_ABOUT = {name: sections for sections, names in _SECTIONS.items() for name in names}
_ANY_OTHER = ("normalizer", "pre_tokenizer", "model")
_PLAIN_SWEEP = Case("own_model/sweep", Path(), [SAME_IDS], sweep=["a{}b"], broad=True)


class Fit(IntEnum):
    NONE = 0
    TEXTS = 1
    """The model has those steps, set otherwise. The texts are of use, but prove no one rule."""
    RULE = 2


@dataclass(frozen=True)
class _Host:
    """A bundled model, on which cases were written to run."""

    steps: set[Step]
    has_real_vocabulary: bool

    def fit(self, case: Case, own: set[Step]) -> Fit:
        rule = case.rules[0]
        sections = _ABOUT.get(rule, _ABOUT.get(number_of(rule), _ANY_OTHER))
        # A tiny vocabulary is built to show its rule, and no other does.
        fit = Fit.TEXTS if "model" in sections and not self.has_real_vocabulary else Fit.RULE
        for section in sections:
            theirs, ours = ({s for s in one if s.section == section} for one in (self.steps, own))
            if not {step.kind for step in theirs} <= {step.kind for step in ours}:
                return Fit.NONE
            if not theirs <= ours or (ours and not theirs):
                fit = Fit.TEXTS
        return fit


def plan_own_model(own: OwnModel, *, edges_only: bool) -> Plan:
    spec = bundled("spec")
    declarations = read_declarations(spec)
    cases = [(case, models_of(case, declarations)) for case in read_cases(spec)]
    plan = Plan(read_adrs(spec / "adr"), own.models, own.files, {}, notes=list(own.notes))
    plan.edges_only, plan.is_lenient = edges_only, True
    for key, model in own.models.items():
        hosts = dict(_hosts(declarations, model.format))
        steps = steps_of(model, own.files[model.path])
        fits = [
            (max((hosts[one].fit(case, steps) for one in keys if one in hosts), default=0), case)
            for case, keys in cases
        ]
        plan.cases[key] = list(_adapted([*fits, (Fit.TEXTS, _PLAIN_SWEEP)]))
    return plan


def _hosts(declarations: dict[str, Declaration], model_format: str) -> Iterator[tuple[str, _Host]]:
    for key, declaration in declarations.items():
        table = declaration.table
        is_odd = "defect_of" in table or "edits" in table
        may_refuse = REFUSED in table.get("variants", {}).values()
        if table["format"] == model_format and "profile" in table and not (is_odd or may_refuse):
            model, files = build_model(declaration, [bundled("oracles") / "models"])
            yield key, _Host(steps_of(model, files[model.path]), "path" in table)


def _adapted(fits: list[tuple[int, Case]]) -> Iterator[Case]:
    """The cases without their claims, which were about other models, and each sweep once."""
    swept: set[str] = set()
    for fit, case in sorted(fits, key=lambda pair: -pair[0]):
        # A decision stands in for upstream only where its rule holds.
        if fit == Fit.NONE or (fit == Fit.TEXTS and case.source == "decision"):
            continue
        inputs = [
            one if has_lone_surrogate(one.text) else replace(one, claim={}) for one in case.inputs
        ]
        contexts = [context for context in case.sweep if context not in swept]
        swept.update(contexts)
        case = replace(case, inputs=inputs, sweep=contexts, claim={})
        if fit == Fit.TEXTS:
            # Under an id of its own, since another format of the model may keep the rule.
            case = replace(case, id=f"{case.id}.texts", rules=[SAME_IDS], broad=True)
        if inputs or contexts or case.derive:
            yield case

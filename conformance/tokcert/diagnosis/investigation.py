"""Going through a run's failures model by model, with a bounded number of experiments."""

import gc
from collections import defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from tokcert.diagnosis.examining import Clue, Examiner, Signature, algorithm_of, unexamined
from tokcert.diagnosis.leads import Lead
from tokcert.diagnosis.locating import LONG
from tokcert.diagnosis.naming import LONGEST_PROBE, Namer, Probes
from tokcert.diagnosis.questions import Observation, Question, gist
from tokcert.diagnosis.side_by_side import WORK_OF_A_SHRINK, SideBySide
from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.judging.samples import swept_kind
from tokcert.protocol.operations import InputKind
from tokcert.protocol.session import RunStopped, Session
from tokcert.suite.groups import Kind
from tokcert.suite.model import Model

_WORK_ON_A_MODEL = 10 * WORK_OF_A_SHRINK
_WORK_IN_ALL = 100 * WORK_OF_A_SHRINK
_EXAMINED_OF_A_KIND = 24
_SINCE_THE_LAST = 1  # the younger generations, so that the run is not walked for each model
_SHRUNK_OF_A_KIND = {"focused": 8, "broad": 3, "swept": 2}


@dataclass
class Investigation:
    run: Run
    session: Session
    namer: Namer
    leads: list[Lead] = field(default_factory=list)
    can_ask: bool = True
    """False once the adapter has hung or would not start, or the work is used up."""
    _work: int = 0
    _here: dict[Signature, Lead] = field(default_factory=dict)
    """Those of the model that is being examined."""
    _errors: dict[Hashable, Lead] = field(default_factory=dict)
    _of_any_text: dict[tuple[str, str], Lead] = field(default_factory=dict)
    """By format and algorithm, a lead that spoils even `a`, and so hides all else."""

    def examine(self, model: Model, failures: list[Difference]) -> None:
        gc.collect(_SINCE_THE_LAST)  # The last model's tokenizer and its caches form a cycle.
        examiner, earlier, self._here = self._examiner_on(model), len(self.leads), {}
        family = model.format, algorithm_of(model)
        is_spoilt = model.key in self._mostly_wrong_models
        for alike in self._kinds(failures):
            first = alike[0]
            if first.error:
                way = algorithm_of(model), gist(first.error), first.aspect
                self._examine_errors(alike, way, examiner)
            elif examiner.is_spoilt and examiner.spells_other_text(Observation.of(first.whole())):
                self._examine_kind(alike, examiner)
            elif is_spoilt and first.aspect == "ids" and family in self._of_any_text:
                self._of_any_text[family].failures += alike
            else:
                self._examine_kind(alike, examiner)
                for lead in self._here.values() if is_spoilt else ():
                    for clue in (one for one in lead.clues if one.seen.question == Question("a")):
                        self._of_any_text.setdefault(family, lead)
                        examiner.is_spoilt = not examiner.spells_other_text(clue.seen)
        new = [one for one in self.leads[earlier:] if one.clues[0].can_show_a_rule]
        if new and self.can_ask and examiner.side.reference.loaded:
            try:
                self.namer.name(new, examiner, self._probes(model))
            except RunStopped:
                self.can_ask = False
        self._work += examiner.side.work
        self.can_ask &= not examiner.side.has_hung and self._work < _WORK_IN_ALL

    def _examiner_on(self, model: Model) -> Examiner:
        run, selection = self.run, self.run.selection
        is_whole = not (run.was_cut_short or selection.leaves_out_cases(run.suite))
        is_exact = is_whole and selection.level == "core" and not run.results.core_only
        may_pass = not is_exact or selection.sweep == "none"
        side = SideBySide(run.suite, model, run.implementation, self.session, may_pass)
        algorithms = {algorithm_of(lead.clues[0].model) for lead in self.leads}
        side.expects_a_new_bug = algorithm_of(model) not in algorithms
        return Examiner(side)

    @cached_property
    def _mostly_wrong_models(self) -> set[str]:
        tallies = self.run.counts_by(lambda slot: (slot.model, slot.feature))
        plain = {key: tallies[key, ""] for key in self.run.suite.models}
        return {key for key, tally in plain.items() if tally["failed"] >= tally["passed"]}

    def _kinds(self, failures: list[Difference]) -> list[list[Difference]]:
        """Those that a sample can stand for. Written cases come first, as the plainest."""
        characters, kinds = self.run.suite.characters, defaultdict(list)
        for failure in failures:
            group = failure.batch.group
            kind: Hashable = group.case, failure.aspect, *failure.batch.needs
            if failure.error:
                kind = gist(failure.error), failure.aspect
            elif failure.is_swept:
                answers = failure.expected, failure.actual
                kind = group.context, swept_kind(characters, failure.index, *answers)
            kinds[kind].append(failure)
        return sorted(kinds.values(), key=lambda alike: self._breadth(alike[0]))

    def _breadth(self, failure: Difference) -> tuple[bool, bool, bool]:
        group = failure.batch.group
        return group.is_bulk, group.is_sweep, self.run.suite.cases[group.case]["broad"]

    def _examine_errors(self, alike: list[Difference], way: Hashable, examiner: Examiner) -> None:
        """One error stands for all that are worded like it."""
        if way not in self._errors:
            first = min(alike, key=lambda one: (self._breadth(one), _size(one)))
            self._errors[way] = self._leads_in(first, examiner)[0]
        self._errors[way].failures += alike

    def _examine_kind(self, alike: list[Difference], examiner: Examiner) -> None:
        _, is_swept, is_broad = self._breadth(alike[0])
        quota = _SHRUNK_OF_A_KIND["swept" if is_swept else "broad" if is_broad else "focused"]
        limit, examined = examiner.shrinks + quota, dict[int, Lead]()
        samples = sorted((one for one in alike if one.is_sample), key=_size)
        for failure in _spread(samples, quota if is_swept else _EXAMINED_OF_A_KIND):
            if examiner.shrinks >= limit:
                break
            first, *others = self._leads_in(failure, examiner)
            # A bug that is seen only beside another still gets a failure to its name.
            examined[id(failure)] = next((one for one in others if not one.failures), first)
            examined[id(failure)].failures.append(failure)
        found = list(examined.values())
        commonest = max(found, key=found.count)
        for failure in (one for one in alike if id(one) not in examined):
            is_plain = failure.stored_in is None and len(set(found)) > 1
            clue = examiner.known_clue_in(Observation.of(failure).question) if is_plain else None
            lead = self._here.get(clue.signature, commonest) if clue else commonest
            lead.failures.append(failure)

    def _leads_in(self, failure: Difference, examiner: Examiner) -> list[Lead]:
        leads, case = [], self.run.suite.cases[failure.batch.slot.case]
        for clue in self._clues_in(failure.whole(), examiner):
            if clue.signature not in self._here:
                self._here[clue.signature] = self._lead_for(clue, examiner)
            lead = self._here[clue.signature]
            if not lead.clues or lead.clues[0].model is clue.model:
                lead.clues.append(clue)
                lead.origins.append(failure)
                lead.broad_rules += case["rules"][:1] * (case["broad"] and not failure.is_swept)
            leads.append(lead)
        return leads

    def _lead_for(self, clue: Clue, examiner: Examiner) -> Lead:
        """That of an earlier model, if its example fails here too. A tiny one could not show it."""
        for lead in (one for one in self.leads if one.clues[0].signature == clue.signature):
            question = lead.clues[0].seen.question
            is_testable = clue.model.is_stock and clue.trigger and isinstance(question.input, str)
            with suppress(RunStopped):
                if not is_testable or question.size > LONG or examiner.ask(question)[1]:
                    return lead
        self.leads.append(Lead())
        return self.leads[-1]

    def _clues_in(self, failure: Difference, examiner: Examiner) -> list[Clue]:
        side, seen = examiner.side, Observation.of(failure)
        is_json = failure.batch.group.operation.input_kind is InputKind.JSON
        has_hung = side.has_hung or (failure.error and failure.error.kind == "timeout")
        if is_json or has_hung or not self.can_ask or side.work >= _WORK_ON_A_MODEL:
            return [unexamined(side.model, seen)]
        try:
            # The reference knows no permitted variant, so shrinking could end on one.
            clues = [examiner.clue_of(seen)] if failure.record.variants else examiner.clues_in(seen)
        except RunStopped:
            self.can_ask = False
            return [unexamined(side.model, seen)]
        if self.run.selection.level == "exact":
            return clues
        later = (one for one in clues[1:] if not one.accepted_because)
        return [replace(clues[0], accepted_because=None), *later]

    def _probes(self, model: Model) -> Probes:
        suite, features = self.run.suite, set(self.run.implementation.features)
        probes = defaultdict[str, list[Question]](list)
        for group in suite.groups(model):
            case, operation = suite.cases.get(group.case), group.operation
            if not case or case["broad"] or group.kind is not Kind.ANSWERS:
                continue
            aspects = [operation.output.name, *features.intersection(group.want)]
            probes[case["rules"][0]] += (
                Question.of(record, group, aspect)
                for aspect in sorted(aspects)
                for at, record in enumerate(group.inputs)
                if features.issuperset(record.needs) and at not in group.left_out
                if operation.input_kind is not InputKind.JSON
                if len(record.input) <= LONGEST_PROBE and not record.variants
            )
        return probes


def _size(failure: Difference) -> int:
    """The long inputs of bulk cases are not read again just to be measured."""
    return len(failure.packed_answers or b"") + LONG if failure.stored_in else len(failure.text)


def _spread(failures: list[Difference], count: int) -> Iterable[Difference]:
    """The first, and others from all over."""
    chosen = failures[:: 1 + (len(failures) - 1) // count]
    return (one for start in (0, 2, 1, 3) for one in chosen[start::4])

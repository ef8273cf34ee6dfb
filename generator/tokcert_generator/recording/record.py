"""Recording upstream's answers to the cases that run on one model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from tokcert.formats.vocabulary import Vocabulary
from tokcert.protocol.operations import (
    CHAT,
    ENCODE,
    LITERAL_SPECIAL,
    STREAM,
    Answer,
    InputKind,
    stages,
)
from tokcert.storage.canonical import has_lone_surrogate
from tokcert.suite.groups import ROBUSTNESS_LENGTH, Group, Kind
from tokcert.suite.loaded import LoadedModel, Refusal
from tokcert.suite.model import Model, read_vocabulary
from tokcert.suite.recipes import RECIPES
from tokcert.suite.records import Alternative, Record
from tokcert_generator.authorities.answers import answer_to
from tokcert_generator.authorities.authority import authority_of, load_upstream
from tokcert_generator.recording import bulk
from tokcert_generator.recording.conversations import ChatUpstream
from tokcert_generator.recording.core_answers import add_core_answers
from tokcert_generator.recording.derive import derive
from tokcert_generator.recording.needs import Needs
from tokcert_generator.recording.streams import stream_record
from tokcert_generator.spec.cases import Case, Input
from tokcert_generator.spec.claims import contradictions

_LONGEST_STAGED_TEXT = 60


@dataclass
class Recording:
    groups: list[Group] = field(default_factory=list)
    """A sweep's group is still without its answers."""
    files: dict[str, bytes] = field(default_factory=dict)
    """Of the bulk groups."""
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Recorder:
    model: Model
    cases: Sequence[Case]
    folder: Path
    variants: Mapping[str, Model]
    """For each permitted variant, the model on which upstream gives it."""
    is_lenient: bool = False
    """Leave out what upstream cannot answer on this model, where otherwise that is an error."""
    _recording: Recording = field(default_factory=Recording, init=False)
    _left_out: list[str] = field(default_factory=list, init=False)

    def record(self) -> Recording:
        groups: list[Group] = []
        drafts: dict[str, bulk.BulkDraft] = {}
        for case in self.cases:
            try:
                if case.op == CHAT.name:
                    group = self._conversations(case)
                elif self._is_refusal(case):
                    group = self._refusal(case)
                elif case.bulk:
                    drafts[case.id] = self._bulk(case)
                    group = drafts[case.id].group
                else:
                    group = self._group(case)
                sweeps = [self._sweep(case, context) for context in case.sweep]
                groups += [group, *sweeps] if group.inputs else sweeps
            except Refusal as refusal:
                self._refused(case, refusal)
        if self._left_out:
            self._recording.notes.append(
                f"Upstream refuses {len(self._left_out):,} inputs on {self.model.key} "
                f"({self._left_out[0]}), so they were left out."
            )
        # Upstream has answered, and the reference needs the memory.
        for loaded in ("_upstream", "_upstream_by_variant", "_needs", "_ids"):
            vars(self).pop(loaded, None)
        try:
            if not (self.model.defect_of or self.model.may_refuse or self.model.is_for_chat):
                add_core_answers(groups, self.model.original, self.folder, drafts.keys())
        except Refusal as refusal:
            reason = str(refusal).replace(f"{self.folder}/", "")
            self._recording.notes.append(
                f"The reference does not reproduce {self.model.name} ({reason}), so on that model "
                "core accepts ties, but no other Unicode tables and no fix of an upstream bug."
            )
        for group in groups:
            if group.case in drafts:
                group, content = drafts[group.case].stored(self._vocabulary)
                self._recording.files[group.answers] = content
            self._recording.groups.append(group)
        return self._recording

    def _conversations(self, case: Case) -> Group:
        """A real template fails on some by accident, and those are not asked."""
        upstream, records = ChatUpstream(self.model, self.folder), []
        answer = upstream.sound_record if case.broad else upstream.record
        for one in case.inputs:
            try:
                records.append(record := answer(one.value))
            except Refusal as refusal:
                if self.is_lenient or not case.broad:
                    self._refused(case, refusal)
                continue
            found = {"rendered": record.answer.get("rendered"), "refused": record.is_refused}
            for kind in (kind for kind in one.claim if one.claim[kind] != found.get(kind)):
                said = f"{kind} = {one.claim[kind]!a}, but upstream gives {found.get(kind)!a}"
                self._complain(case, f"claims {said}")
        return replace(self._empty_group(case), want=upstream.want, inputs=records)

    def _bulk(self, case: Case) -> bulk.BulkDraft:
        if not (case.derive and case.derive["kind"] in RECIPES):
            return bulk.without_recipe(case, self._group(case))
        draft = bulk.by_recipe(case, self._empty_group(case), self._upstream, self._vocabulary)
        if draft.group.inputs:
            bulk.to_change(draft.group.inputs, 0).needs = self._needs.of_many(draft.group)
        self._add_variants(draft.group)
        return draft

    def _is_refusal(self, case: Case) -> bool:
        claims = [case.claim, *(one.claim for one in case.inputs)]
        return bool(self.model.defect_of) or any("refused" in claim for claim in claims)

    def _refused(self, case: Case, refusal: Refusal) -> None:
        if self.is_lenient:
            self._left_out.append(str(refusal))
        else:
            self._complain(case, f"is refused by upstream ({refusal})")

    def _complain(self, case: Case, problem: str) -> None:
        way_out = "Correct the case, the model or the rule."
        self._recording.problems.append(
            str(case.error(f"on {self.model.key} {problem}. {way_out}"))
        )

    def _sweep(self, case: Case, context: str) -> Group:
        needs = self._needs.of_sweep(context)
        return Group(case.id, self.model.key, kind=Kind.SWEEP, context=context, needs=needs)

    @cached_property
    def _upstream(self) -> LoadedModel:
        return load_upstream(self.model, self.folder)

    @cached_property
    def _upstream_by_variant(self) -> dict[str, LoadedModel]:
        return {name: load_upstream(model, self.folder) for name, model in self.variants.items()}

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return read_vocabulary(self.model, self.folder)

    @cached_property
    def _needs(self) -> Needs:
        return Needs(self.model.original, self.folder, self._vocabulary)

    def _refusal(self, case: Case) -> Group:
        texts = [one.text for one in case.inputs] or ["a"]
        group = Group(case.id, self.model.key, kind=Kind.REFUSAL, inputs=list(map(Record, texts)))
        if self.model.converted_from and self.model.defect_of:
            # No authority reads the file, so the rule alone says that it is broken.
            return replace(group, source="decision")
        try:
            self._upstream.ids(texts)
        except Refusal:
            if not self.model.defect_of:
                self._complain(case, "is refused, but the model has no `defect_of`")
            self._add_variants(group)
        else:
            self._complain(case, "must be refused, but upstream takes it")
        return group

    def _empty_group(self, case: Case) -> Group:
        return Group(
            case=case.id,
            model=self.model.key,
            op=case.op,
            source=case.source,
            parameters=case.parameters,
            want=list(case.want),
            batch_size=case.batch_size,
        )

    def _group(self, case: Case) -> Group:
        group, upstream = self._empty_group(case), self._upstream
        inputs = list(case.inputs)
        if case.derive:
            inputs += map(Input, derive(case.derive, upstream, self._vocabulary))
        if problem := self._needs.unmet(case, group):
            if not self.is_lenient:
                self._complain(case, problem)
            return group
        if group.operation is STREAM:
            return self._streams(case, inputs, group)
        answered = [(one, record) for one in inputs if (record := self._answer(case, one, group))]
        inputs = [one for one, _ in answered]
        group = replace(group, inputs=[record for _, record in answered])
        for one, record in zip(inputs, group.inputs, strict=True):
            for problem in contradictions(one, record, group, upstream, self._vocabulary):
                self._complain(case, problem)
            if not (case.broad or case.bulk):
                record.stages = self._stages(record, group)
        self._add_variants(group)
        for one, record in zip(inputs, group.inputs, strict=True):
            if has_lone_surrogate(one.text):
                record.input = one.text
        return group

    def _gives_a_special_token(self, one: Input, group: Group) -> bool:
        """Upstream's models can, from their own vocabulary. No port should have to (ADR 0253)."""
        special = (entry for entry in self._vocabulary.added if entry["special"])
        spelt = {entry["id"] for entry in special if entry["content"] in one.text}
        return not spelt.isdisjoint(answer_to(Record(one.text), group, self._upstream)["ids"])

    def _streams(self, case: Case, inputs: list[Input], group: Group) -> Group:
        """Without what upstream cannot stream on this model."""
        records = []
        for one in inputs:
            try:
                ids = self._input_ids(one, Record((one.prompt or "") + one.text), group)
            except Refusal as refusal:
                self._refused(case, refusal)
                continue
            if record := stream_record(one, ids, group, self._upstream):
                record.needs = self._needs.of_input(record, group, has_lone_surrogate=False)
                records.append(record)
        return replace(group, inputs=records)

    def _answer(self, case: Case, one: Input, group: Group) -> Record | None:
        """None for an input that is not to be asked."""
        if self.is_lenient and one.pieces and not self._ids.keys() >= set(one.pieces):
            return None
        try:
            if LITERAL_SPECIAL.name in group.parameters and self._gives_a_special_token(one, group):
                return None
            return self._record(one, group)
        except Refusal as refusal:
            if not self.is_lenient:
                raise
            self._refused(case, refusal)
            return None

    def _record(self, one: Input, group: Group) -> Record:
        is_decided = has_lone_surrogate(one.text)
        record = Record(one.claim["same_as"] if is_decided else one.text, one.pair)
        if group.operation.input_kind is InputKind.IDS:
            record = Record(self._input_ids(one, record, group))
        elif group.operation.input_kind is InputKind.JSON:
            record = Record(one.value)
        record.answer = answer_to(record, group, self._upstream)
        if record.pair is not None and "offsets" in record.answer:
            sides = self._upstream.ask(**group.request([record], ["sequence_ids"]))["sequence_ids"]
            record.in_pair = [side == 1 for side in sides[0]]
        record.needs = self._needs.of_input(record, group, has_lone_surrogate=is_decided)
        record.is_huge = len(one.text) > ROBUSTNESS_LENGTH
        return record

    def _input_ids(self, one: Input, record: Record, group: Group) -> list[int]:
        if one.pieces is None:
            return list(answer_to(record, replace(group, op=ENCODE.name), self._upstream)["ids"])
        if missing := [piece for piece in one.pieces if piece not in self._ids]:
            raise Refusal(f"its vocabulary has no {missing[0]!a}")
        return [self._ids[piece] for piece in one.pieces]

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {token: index for index, token in self._vocabulary.tokens.items()}

    def _stages(self, record: Record, group: Group) -> Answer:
        """What upstream's earlier stages make of a short, plain text."""
        if group.operation is not ENCODE or record.needs or len(record.text) > _LONGEST_STAGED_TEXT:
            return {}
        answers: dict[str, Any] = {}
        for stage in stages():
            if stage.name in authority_of(self.model.original.format).operations:
                answers |= answer_to(record, replace(group, op=stage.name), self._upstream)
        return answers

    def _add_variants(self, group: Group) -> None:
        for name, upstream in self._upstream_by_variant.items():
            for index, record in enumerate(group.inputs):
                if (answer := answer_to(record, group, upstream)) != record.answer:
                    variants = [*record.variants, Alternative(name, answer)]
                    bulk.to_change(group.inputs, index).variants = variants

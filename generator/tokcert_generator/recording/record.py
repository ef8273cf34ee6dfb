"""Recording upstream's answers to the cases that run on one model."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from tokcert.formats.vocabulary import Vocabulary, read_vocabulary
from tokcert.storage.canonical import has_lone_surrogate, store_text
from tokcert.suite.groups import ROBUSTNESS_LENGTH, Group, Record
from tokcert.suite.model import Model
from tokcert.suite.sweeps import fill
from tokcert_generator.authorities.loaded import LoadedModel, Refusal, load_upstream
from tokcert_generator.recording.answers import answers_of
from tokcert_generator.recording.core_answers import add_core_answers
from tokcert_generator.recording.derive import derive
from tokcert_generator.spec.cases import Case, Input
from tokcert_generator.spec.claims import contradictions

_LONGEST_STAGED_TEXT = 60
_JSON_ONLY = ("type_ids", "attention_mask")


@dataclass
class Recording:
    groups: list[Group] = field(default_factory=list)
    """A sweep's group is still without its answers."""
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
        groups = self._recording.groups
        for case in self.cases:
            try:
                group = self._refusal(case) if self._is_refusal(case) else self._group(case)
                groups += [group] * bool(group.inputs) + [
                    self._sweep(case, one) for one in case.sweep
                ]
            except Refusal as refusal:
                self._refused(case, refusal)
        if self._left_out:
            self._recording.notes.append(
                f"Upstream refuses {len(self._left_out):,} inputs on {self.model.key} "
                f"({self._left_out[0]}), so they were left out."
            )
        try:
            if not (self.model.defect_of or self.model.may_refuse):
                add_core_answers(groups, self.model, self.folder)
        except Refusal as refusal:
            reason = str(refusal).replace(f"{self.folder}/", "")
            self._recording.notes.append(
                f"The reference does not reproduce {self.model.name} ({reason}), so on that model "
                "core accepts ties, but no other Unicode tables and no mended upstream bug."
            )
        return self._recording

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
        spells_one = any(
            entry["content"] in text
            for entry in self._vocabulary.added
            for text in fill(context, map(ord, entry["content"]))
        )
        needs = ["added_tokens"] if spells_one else []
        return Group(case.id, self.model.key, "sweep", context=context, needs=needs)

    @cached_property
    def _upstream(self) -> LoadedModel:
        return load_upstream(self.model, self.folder)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return read_vocabulary(self.model, self.folder)

    @cached_property
    def _without_added_tokens(self) -> LoadedModel:
        if self.model.format != "tokenizer_json":
            options = {**self.model.options, "added_tokens": []}
            return load_upstream(replace(self.model, options=options), self.folder)
        document = json.loads((self.folder / self.model.path).read_bytes())
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "bare.json").write_text(json.dumps(document | {"added_tokens": []}))
            return load_upstream(replace(self.model, path="bare.json"), Path(scratch))

    def _refusal(self, case: Case) -> Group:
        texts = [one.text for one in case.inputs] or ["a"]
        group = Group(case.id, self.model.key, "refuse", inputs=[{"text": text} for text in texts])
        try:
            self._upstream.ids(texts)
        except Refusal:
            if not self.model.defect_of:
                self._complain(case, "is refused, but the model has no `defect_of`")
            self._add_variants(group, [{}] * len(texts))
        else:
            self._complain(case, "must be refused, but upstream takes it")
        return group

    def _group(self, case: Case) -> Group:
        group = Group(
            case=case.id,
            model=self.model.key,
            op=case.op,
            source=case.source,
            add_special_tokens=case.add_special_tokens,
            skip_special_tokens=case.skip_special_tokens,
            want=list(case.want),
        )
        upstream = self._upstream
        inputs = list(case.inputs)
        if case.derive:
            inputs += map(Input, derive(case.derive, upstream, self._vocabulary))
        if problem := self._misfit(case):
            if not self.is_lenient:
                self._complain(case, problem)
            return group
        if self.is_lenient:
            inputs = [one for one in inputs if self._can_answer(case, one, group)]
        for one in inputs:
            record = self._record(one, group)
            for problem in contradictions(one, record, group, upstream, self._vocabulary):
                self._complain(case, problem)
            if not case.broad:
                record |= self._stages(record, group)
            group.inputs.append(record)
        self._add_variants(group, group.inputs)
        for one, record in zip(inputs, group.inputs, strict=True):
            if has_lone_surrogate(one.text):
                record["text"] = store_text(one.text)
        return group

    def _can_answer(self, case: Case, one: Input, group: Group) -> bool:
        if not self._ids.keys() >= set(one.pieces or ()):
            return False
        try:
            self._record(one, group)
        except Refusal as refusal:
            self._refused(case, refusal)
            return False
        return True

    def _misfit(self, case: Case) -> str | None:
        features = [*case.want, *(["special_tokens"] if case.add_special_tokens else [])]
        features += {"pairs" for one in case.inputs if one.pair is not None}
        for feature in features:
            json_only = feature in (*_JSON_ONLY, "special_tokens", "pairs")
            if feature not in self._upstream.features or (
                json_only and self.model.format != "tokenizer_json"
            ):
                return f"uses {feature}, which this format does not have"
        return None

    def _record(self, one: Input, group: Group) -> Record:
        is_decided = has_lone_surrogate(one.text)
        record: Record = {"text": one.claim["same_as"] if is_decided else one.text}
        if one.pair is not None:
            record["pair"] = one.pair
        if group.op == "decode":
            record = {"ids": self._ids_to_decode(one, record, group)}
        record |= answers_of(self._upstream, group, [record])[0]
        if "pair" in record and "offsets" in record:
            sides = self._upstream.ask(**group.request([record], ["sequence_ids"]))["sequence_ids"]
            record["in_pair"] = [side == 1 for side in sides[0]]
        is_encoded = group.op == "encode"
        features = {
            "added_tokens": self._uses_added_tokens(record, group),
            "lone_surrogates": is_decided,
            "special_tokens": is_encoded and group.add_special_tokens,
            "pairs": "pair" in record,
            "decode": not is_encoded,
        }
        if needs := [feature for feature, is_needed in features.items() if is_needed]:
            record["needs"] = needs
        if len(one.text) > ROBUSTNESS_LENGTH:
            record["robustness"] = True
        return record

    def _ids_to_decode(self, one: Input, record: Record, group: Group) -> list[int]:
        if one.pieces is None:
            encoded = answers_of(self._upstream, replace(group, op="encode"), [record])
            return list(encoded[0]["ids"])
        if missing := [piece for piece in one.pieces if piece not in self._ids]:
            raise Refusal(f"its vocabulary has no {missing[0]!a}")
        return [self._ids[piece] for piece in one.pieces]

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {token: index for index, token in self._vocabulary.tokens.items()}

    def _uses_added_tokens(self, record: Record, group: Group) -> bool:
        added = self._vocabulary.added
        texts = [record.get("text", ""), record.get("pair", "")]
        if not added or any(entry["content"] in text for entry in added for text in texts):
            return bool(added)
        bare = answers_of(self._without_added_tokens, group, [record])[0]
        return not bare.items() <= record.items()

    def _stages(self, record: Record, group: Group) -> Record:
        """What upstream's earlier stages make of a short, plain text, for diagnosis."""
        if group.op != "encode" or "needs" in record or len(record["text"]) > _LONGEST_STAGED_TEXT:
            return {}
        texts = [record["text"]]
        stages = {"normalized": self._upstream.ask("normalize", texts=texts)["texts"][0]}
        if "pre_tokenize" in self._upstream.features:
            stages["pieces"] = self._upstream.ask("pre_tokenize", texts=texts)["pieces"][0]
        return stages

    def _add_variants(self, group: Group, expected: Sequence[Record]) -> None:
        for name, twin in self.variants.items():
            answers = answers_of(load_upstream(twin, self.folder), group, group.inputs)
            for record, answer, wanted in zip(group.inputs, answers, expected, strict=True):
                if not answer.items() <= wanted.items():
                    record.setdefault("variants", []).append({"name": name, **answer})

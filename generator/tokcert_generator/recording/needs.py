"""Which features an adapter must declare to be sent an input."""

import tempfile
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tokcert.formats import format_named
from tokcert.formats.format import Format
from tokcert.formats.vocabulary import Vocabulary
from tokcert.protocol.operations import ADD_SPECIAL, DECODE, STREAM
from tokcert.suite.groups import Group
from tokcert.suite.loaded import LoadedModel, Refusal
from tokcert.suite.model import Model
from tokcert.suite.records import Record
from tokcert.suite.sweeps import fill
from tokcert_generator.authorities.answers import answer_to
from tokcert_generator.authorities.authority import authority_of, load_upstream
from tokcert_generator.formats import handler_of
from tokcert_generator.spec.cases import Case


@dataclass
class Needs:
    """Each list goes from the general to the specific, since a check counts toward the last."""

    model: Model
    folder: Path
    vocabulary: Vocabulary

    def of_input(self, record: Record, group: Group, *, has_lone_surrogate: bool) -> list[str]:
        needs = ["added_tokens"] if self._uses_added_tokens(record, group) else []
        if has_lone_surrogate:
            needs.append("lone_surrogates")
        return needs + self.of_request(group, has_second_input=record.second_input is not None)

    def of_many(self, group: Group) -> list[str]:
        """For all of a group's inputs together, without asking about each."""
        ids = {entry["id"] for entry in self.vocabulary.added}
        holding = (record for record in group.inputs if not ids.isdisjoint(record.token_ids))
        # The unknown token is often an added one, and comes without being spelt.
        uses_added = any(self._uses_added_tokens(record, group) for record in holding)
        features = self.of_request(group, has_second_input=False)
        return ["added_tokens", *features] if uses_added else features

    def of_sweep(self, context: str) -> list[str]:
        spells_one = any(
            entry["content"] in text
            for entry in self.vocabulary.added
            for text in fill(context, map(ord, entry["content"]))
        )
        return ["added_tokens"] if spells_one else []

    def of_request(self, group: Group, *, has_second_input: bool) -> list[str]:
        operation = group.operation
        features = [
            self._format.special_tokens_feature if one is ADD_SPECIAL else one.feature
            for one in operation.parameters
            if one.name in group.parameters
        ]
        features.append(operation.feature)
        if has_second_input and operation.second_input:
            features.append(operation.second_input.feature)
        if "overflow" in group.want:
            # Even its ids are asked only then: a user's model is otherwise tested untruncated.
            features.append("overflow")
        return [feature for feature in features if feature]

    @property
    def _format(self) -> Format:
        return format_named(self.model.format)

    def unmet(self, case: Case, group: Group) -> str | None:
        """What the case uses that this format has not."""
        has_second = any(one.pair is not None or one.prompt is not None for one in case.inputs)
        unset = filter(group.parameters.get, self._format.unset_parameters)
        for feature in (*case.want, *self.of_request(group, has_second_input=has_second), *unset):
            if feature not in self._format.features:
                return f"uses {feature}, which this format does not have"
        if _whole(group).op not in authority_of(self.model.format).operations:
            return f"uses {case.op}, which upstream does not define for this format"
        return None

    def _uses_added_tokens(self, record: Record, group: Group) -> bool:
        added = self.vocabulary.added
        texts = [record.text, record.pair or ""]
        if not added or any(entry["content"] in text for entry in added for text in texts):
            return bool(added)
        if group.operation is STREAM:
            ids = {*record.token_ids, *(record.second_input or ())}
            return any(entry["id"] in ids for entry in added)
        try:
            return answer_to(record, group, self._without_added_tokens) != record.answer
        except Refusal:  # It has no such id to decode.
            return True

    @cached_property
    def _without_added_tokens(self) -> LoadedModel:
        handler = handler_of(self.model.format)
        with tempfile.TemporaryDirectory() as scratch:
            bare = handler.without_added_tokens(self.model, self.folder, Path(scratch))
            return load_upstream(*bare)


def _whole(group: Group) -> Group:
    """A stream is defined wherever decoding is."""
    return replace(group, op=DECODE.name) if group.operation is STREAM else group

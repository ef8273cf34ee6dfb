"""Which of an original's checks can be put to a converted copy of it (ADR 0250)."""

from collections.abc import Callable, Collection, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

from tokcert.formats.format import Format
from tokcert.formats.vocabulary import Vocabulary
from tokcert.protocol.operations import LITERAL_SPECIAL, SKIP_SPECIAL, InputKind, Message
from tokcert.suite.groups import Group, Kind
from tokcert.suite.recipes import Recipe
from tokcert.suite.records import Record

Inputs = Callable[[Group], Recipe | list[Record]]


@dataclass(frozen=True)
class Conversion:
    original: Format
    copy: Format
    vocabulary: Vocabulary
    """The original's."""
    lost_features: Set[str] = frozenset()
    """Those for which this very copy holds other settings than the original, or more of them."""
    new_special_tokens: Sequence[str] = field(default_factory=list)
    """The copy has them past the original's end."""
    takes_empty_text: bool = True

    def carried_over(self, group: Group, inputs_of: Inputs) -> Group | None:
        """The group as the copy is asked it, with its inputs still at their indexes."""
        is_set = map(group.parameters.get, self.copy.unset_parameters)
        if group.kind is Kind.REFUSAL or any(is_set) or not self._has(group.needs):
            return None
        # Only the same format has the same spellings, spans and settings to go by.
        want = [one for one in group.want if self.copy is self.original and self._has([one])]
        if group.want and not want:
            return None
        carried = replace(
            group,
            want=want,
            needs=self._renamed(group.needs),
            inputs=[replace(one, needs=self._renamed(one.needs)) for one in group.inputs],
        )
        if self._markers and group.operation.input_kind is InputKind.IDS:
            # A .model writes no control piece, whatever it is told.
            carried = replace(carried, parameters=group.parameters | {SKIP_SPECIAL.name: True})
        if group.is_sweep:
            return carried
        count = group.count or len(group.inputs)
        left_out = self._left_out(group, count, inputs_of)
        return replace(carried, left_out=left_out) if len(left_out) < count else None

    def _left_out(self, group: Group, count: int, inputs_of: Inputs) -> list[int]:
        if group.is_bulk and not self.unaskable_spellings and self.takes_empty_text:
            return []
        inputs = inputs_of(group)
        spellings = [] if LITERAL_SPECIAL.name in group.parameters else self.unaskable_spellings
        return [at for at in range(count) if not self.can_ask(inputs[at], spellings)]

    @cached_property
    def unaskable_spellings(self) -> list[str]:
        """They are ordinary text to one side, and tokens to the other."""
        return [*self._markers, *self.new_special_tokens]

    def can_ask(self, record: Record, spellings: list[str]) -> bool:
        if not self._has(record.needs):
            return False
        if not isinstance(record.input, str):
            # What a .model writes for its unknown piece is in no other format.
            return not self._markers or self.vocabulary.unknown_id not in record.token_ids
        is_spelt = any(spelling in record.text for spelling in spellings)
        return not is_spelt and (self.takes_empty_text or bool(record.text))

    @property
    def _markers(self) -> list[str]:
        markers = () if self.copy is self.original else self.vocabulary.markers
        return [self.vocabulary.tokens[id] for id in markers]

    def _renamed(self, needs: Sequence[str]) -> list[str]:
        old, new = self.original.special_tokens_feature, self.copy.special_tokens_feature
        return [new if feature == old else feature for feature in needs]

    def _has(self, needs: Sequence[str]) -> bool:
        return set(self._renamed(needs)) <= self.copy.features - self.lost_features


class Copy(Protocol):
    """What is judged in an original's place: a converted file, or a server."""

    format: str

    @property
    def conversion(self) -> Conversion: ...

    def load_request(self, features: Collection[str]) -> Message: ...

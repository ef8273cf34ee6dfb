"""Whether a difference is one that `core` accepts, worked out on the spot."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tokcert.formats.vocabulary import Vocabulary, read_vocabulary
from tokcert.judging.ties import TIES, is_tie
from tokcert.suite.model import Model
from tokcert_generator.authorities.loaded import LoadedModel, Refusal
from tokcert_generator.compare.pairing import Ids, Observation
from tokcert_generator.swapping.readings import CJK_RANGE, UNICODE_TABLES, Reading, readings
from tokcert_generator.swapping.reloading import Reloader
from tokcert_generator.swapping.steps import swapped
from tokcert_reference.unicode import ranges


@dataclass
class Referee:
    """It swaps the reference's steps, so one thread alone may use it."""

    model: Model
    folder: Path
    refusal: str | None = None
    """Why the reference does not load the model, once it has been tried."""
    characters_encoded: int = 0
    """By the reference, as a measure of the work done."""
    _affected_by: dict[str, list[int]] = field(default_factory=dict)
    _references: dict[int, LoadedModel] = field(default_factory=dict)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return read_vocabulary(self.model, self.folder)

    @cached_property
    def reloader(self) -> Reloader:
        return Reloader(self.model, self.folder)

    @cached_property
    def reference(self) -> LoadedModel | None:
        try:
            return self.reloader.load({})
        except Refusal as refusal:
            self.refusal = str(refusal).replace(f"{self.folder}/", "")
            return None

    @cached_property
    def _readings(self) -> list[Reading]:
        return readings(self.model)

    def liberty(self, seen: Observation) -> str | None:
        """The rule under which `core` accepts this differing answer, if there is one."""
        if seen.error or seen.expected is None or seen.actual is None:
            return None
        if is_tie(seen.expected, seen.actual, self.vocabulary):
            return TIES
        for index in sorted(set[int]().union(*map(self._readings_of, set(seen.text)))):
            if reference := self.reference:
                with suppress(Refusal):
                    ids = self._answer(index, seen.text)
                    is_same = ids == seen.actual or is_tie(ids, seen.actual, self.vocabulary)
                    # Where the reference itself parts from upstream, its word counts for nothing.
                    if is_same and reference.ids([seen.text]) == [seen.expected]:
                        return self._readings[index].rule
        return None

    def is_unsettled(self, character: str) -> bool:
        """Whether right ports class it differently."""
        rules = {self._readings[index].rule for index in self._readings_of(character)}
        return not rules.isdisjoint((UNICODE_TABLES, CJK_RANGE))

    def _readings_of(self, character: str) -> list[int]:
        if character not in self._affected_by:
            self._affected_by[character] = [
                index
                for index, reading in enumerate(self._readings)
                if ranges.contains(reading.affects, ord(character))
            ]
        return self._affected_by[character]

    def _answer(self, index: int, text: str) -> Ids:
        self.characters_encoded += len(text)
        swaps = self._readings[index].swaps
        with swapped(swaps):
            if index not in self._references:
                self._references[index] = self.reloader.load(swaps)
            return self._references[index].ids([text])[0]

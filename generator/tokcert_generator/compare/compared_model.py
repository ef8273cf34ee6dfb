"""The model under comparison, with the other answers that `core` accepts worked out on demand."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from tokcert.formats.vocabulary import Vocabulary
from tokcert.judging.acceptance import accepted_because
from tokcert.judging.ties import TieTest, tie_test
from tokcert.suite.model import Model
from tokcert.suite.records import Alternative
from tokcert_generator.authorities.loaded import LoadedModel, Refusal
from tokcert_generator.compare.side_by_side import Ids, Observation
from tokcert_generator.swapping.readings import CJK_RANGE, UNICODE_TABLES, Reading, readings
from tokcert_generator.swapping.reloading import Reloader
from tokcert_generator.swapping.steps import swapped
from tokcert_generator.swapping.time_limit import TOO_SLOW
from tokcert_reference.unicode import ranges


@dataclass
class ComparedModel:
    """It swaps the reference's steps, so one thread alone may use it."""

    model: Model
    folder: Path
    vocabulary: Vocabulary
    refusal: str | None = None
    """Why the reference does not load the model, once it has been tried."""
    characters_encoded: int = 0
    """By the reference, as a measure of the work done."""
    _affected_by: dict[str, list[int]] = field(default_factory=dict)
    _references: dict[int, LoadedModel] = field(default_factory=dict)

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
        return readings(self.model, self.reloader)

    def accepted_because(self, seen: Observation) -> str | None:
        """The rule under which `core` accepts this differing answer, if there is one."""
        if seen.error or seen.expected is None or seen.actual is None:
            return None
        alternatives = self._alternatives(seen.text, seen.expected)
        upstream, actual = {"ids": seen.expected}, {"ids": seen.actual}
        return accepted_because(seen.text, upstream, actual, alternatives, self._is_tie)

    @cached_property
    def _is_tie(self) -> TieTest | None:
        return tie_test(self.model, lambda: self.vocabulary)

    def _alternatives(self, text: str, expected: Ids) -> Iterator[Alternative]:
        reproduces = cache(lambda: self._reproduces(text, expected))
        for index in sorted(set[int]().union(*map(self._readings_of, set(text)))):
            if self.reference:
                try:
                    ids = self._answer(index, text)
                    if ids != expected and reproduces():
                        yield Alternative(self._readings[index].rule, {"ids": ids})
                except Refusal as refusal:
                    if TOO_SLOW in str(refusal):
                        self.refusal = TOO_SLOW

    def _reproduces(self, text: str, expected: Ids) -> bool:
        """Where the reference itself differs from upstream, its other answers do not count."""
        return self.reference is not None and self.reference.ids([text]) == [expected]

    def varies_by_version(self, character: str) -> bool:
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

"""The reference on one model, with the other answers that `core` accepts worked out on demand."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from tokcert.formats.vocabulary import Vocabulary
from tokcert.judging.acceptance import accepted_because
from tokcert.judging.ties import TieTest, tie_test
from tokcert.protocol.operations import Message
from tokcert.suite.loaded import LoadedModel, Refusal
from tokcert.suite.model import Model
from tokcert.suite.records import Alternative
from tokcert.swapping.readings import CJK_RANGE, UNICODE_TABLES, Reading, readings
from tokcert.swapping.reloading import Reloader
from tokcert.swapping.steps import swapped
from tokcert.swapping.time_limit import TIMED_REFERENCE, TOO_SLOW
from tokcert_reference.unicode import ranges

Ids = list[int]


@dataclass
class Reference:
    """It swaps the reference's steps, so one thread alone may use it."""

    model: Model
    folder: Path
    vocabulary: Callable[[], Vocabulary]
    expects_swaps: bool = True
    """Swaps need a traced load, which takes twice as long. False puts it off until the first."""
    refusal: str | None = None
    """Why the reference does not load the model, once it has been tried."""
    characters_encoded: int = 0
    """Under other readings, as a measure of the work done."""
    _affected_by: dict[str, list[int]] = field(default_factory=dict)
    _under_reading: dict[int, LoadedModel] = field(default_factory=dict)

    @cached_property
    def reloader(self) -> Reloader:
        return Reloader(self.model, self.folder)

    @cached_property
    def loaded(self) -> LoadedModel | None:
        try:
            if self.expects_swaps:
                return self.reloader.load({})
            return LoadedModel(TIMED_REFERENCE, self.model, self.folder)
        except (Refusal, MemoryError) as refusal:
            self.refusal = str(refusal).replace(f"{self.folder}/", "")
            return None

    def accepted_because(self, request: Message, expected: Ids, actual: Ids) -> str | None:
        """The rule under which `core` accepts these ids for a request to encode one input."""
        text = " ".join([*request["texts"], *request.get("pairs", ())])
        alternatives = self._alternatives(request, text, expected)
        upstream, answer = {"ids": expected}, {"ids": actual}
        return accepted_because(text, upstream, answer, alternatives, self._is_tie)

    def varies_by_version(self, character: str) -> bool:
        """Whether right ports class it differently."""
        rules = {self._readings[index].rule for index in self._readings_of(character)}
        return not rules.isdisjoint((UNICODE_TABLES, CJK_RANGE))

    @cached_property
    def _readings(self) -> list[Reading]:
        return readings(self.model, self.reloader)

    @cached_property
    def _is_tie(self) -> TieTest | None:
        return tie_test(self.model, self.vocabulary)

    def _alternatives(self, request: Message, text: str, expected: Ids) -> Iterator[Alternative]:
        # Where the reference itself differs from upstream, its other answers do not count.
        reproduces = cache(lambda: self.loaded and self.loaded.ask(**request)["ids"] == [expected])
        for index in sorted(set[int]().union(*map(self._readings_of, set(text)))):
            if self.loaded:
                self.characters_encoded += len(text)
                try:
                    ids = self._answer(index, request)
                    if ids != expected and reproduces():
                        yield Alternative(self._readings[index].rule, {"ids": ids})
                except Refusal as refusal:
                    if TOO_SLOW in str(refusal):
                        self.refusal = TOO_SLOW

    def _readings_of(self, character: str) -> list[int]:
        if character not in self._affected_by:
            self._affected_by[character] = [
                index
                for index, reading in enumerate(self._readings)
                if ranges.contains(reading.affects, ord(character))
            ]
        return self._affected_by[character]

    def _answer(self, index: int, request: Message) -> Ids:
        reading = self._readings[index]
        with swapped(reading.swaps):
            if index not in self._under_reading:
                self._under_reading[index] = reading.load(self.reloader)
            ids: Ids = self._under_reading[index].ask(**request)["ids"][0]
            return ids

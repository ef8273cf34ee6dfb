"""Whether two files give the same ids, and the same text for them (ADR 0261)."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice

from tokcert.diagnosis.shrinking import shrink
from tokcert.judging.file_checks import FileCheck
from tokcert.protocol.operations import ENCODE
from tokcert.suite.loaded import Refusal
from tokcert.swapping.reference import Reference
from tokcert_generator.inspection import keys, probes
from tokcert_generator.inspection.findings import (
    Side,
    decoding_example,
    failed,
    ids_example,
    or_passed,
    undecided,
)
from tokcert_generator.inspection.structure import Pair
from tokcert_generator.own_model.gguf_file import GgufFile
from tokcert_generator.recipes.spellings import ids_or_none

SAME_IDS, SAME_TEXT = "0261.same-ids", "0261.same-text"
_SHRUNK, _EXAMINED, _DECODED = 12, 300, 2000

Ids = list[int] | None
"""None where a file has no answer, as without an unknown token."""


class Behaviour:
    def __init__(self, pair: Pair) -> None:
        self._pair, self._first, self._second = pair, pair.first, pair.second

    def checks(self) -> list[FileCheck]:
        ids, text = list[FileCheck](), list[FileCheck]()
        if not self._pair.is_described_alike:
            for side, other in (self._second, self._first), (self._first, self._second):
                try:
                    side.file.encoder.ids([""])
                except Refusal as refusal:
                    return [_cannot_run(side, other, refusal)]
            ids, text = list(self._other_ids()), list(self._other_text())
            if not (ids or text):
                ids = list(self._doubts())
        return or_passed(SAME_IDS, ids) + or_passed(SAME_TEXT, text)

    @cached_property
    def _texts(self) -> list[str]:
        first, second = self._first.file, self._second.file
        texts = probes.general_texts(first, second)
        if not self._pair.has_same_entries:
            with suppress(Refusal):
                texts += probes.entry_texts(first) + probes.rival_merge_texts(first, second)
        return [text for text in dict.fromkeys(texts) if not self._pair.unaskable.search(text)]

    @cached_property
    def _expected(self) -> list[Ids]:
        return list(ids_or_none(self._first.file.encoder, self._texts))

    def _other_ids(self) -> Iterator[FileCheck]:
        """One finding for each part of the pipeline, on the plainest text that shows it."""
        actual = ids_or_none(self._second.file.encoder, self._texts)
        answers = zip(self._texts, self._expected, actual, strict=True)
        unequal = sorted(
            (one for one in answers if one[1] != one[2]), key=lambda one: _oddness(one[0])
        )
        differing = (text for text, *both in unequal if self._differs(text, *both))
        by_part: dict[keys.Part, list[str]] = {}
        for number, text in enumerate(islice(differing, _EXAMINED)):
            if number < _SHRUNK or keys.part_of(text, self._pair) not in by_part:
                text = shrink(text, lambda one: self._differs(one, *self._answers(one)))
            by_part.setdefault(keys.part_of(text, self._pair), []).append(text)
        for part, texts in by_part.items():
            texts.sort(key=_oddness)
            explanation, statements = keys.blame(part, texts, self._pair)
            expected, wrong = (ids or [] for ids in self._answers(texts[0]))
            example = ids_example(
                texts[0], self._first.model, expected, wrong, self._second.model.tokens
            )
            yield failed(SAME_IDS, explanation, *statements, example=example)

    def _answers(self, text: str) -> list[Ids]:
        return [next(ids_or_none(side.file.encoder, [text])) for side in self._pair.sides]

    def _differs(self, text: str, expected: Ids, actual: Ids) -> bool:
        if expected is None or actual is None or expected == actual:
            return False
        if not self._pair.disputed_ids.isdisjoint([*expected, *actual]):
            return False
        seen = {self._first.label: (expected, actual), self._second.label: (actual, expected)}
        return not self._pair.unaskable.search(text) and not any(
            model.accepted_because(ENCODE.request([text]), *seen[label])
            for label, model in self._tolerant.items()
        )

    @cached_property
    def _tolerant(self) -> dict[str, Reference]:
        """Two libraries may differ as `core` allows a port to. One library has no such excuse."""
        return {
            side.label: Reference(
                side.file.model, side.file.folder, partial(getattr, side.file, "vocabulary")
            )
            for side in self._pair.sides
            if not (self._pair.is_one_family or isinstance(side.file, GgufFile))
        }

    def _other_text(self) -> Iterator[FileCheck]:
        """Each family of formats writes its special and unknown tokens in its own way."""
        first, second = self._pair.sides
        odd = {*self._pair.disputed_ids, first.model.id_of("unk"), second.model.id_of("unk")}
        if not self._pair.is_one_family:
            odd |= {*first.model.added, *first.file.markers}
        inputs = [ids for ids in self._expected if ids and odd.isdisjoint(ids)][:_DECODED]
        with suppress(Refusal):
            decoded = zip(
                inputs,
                first.file.encoder.decode(inputs),
                second.file.encoder.decode(inputs),
                strict=True,
            )
            if wrong := [one for one in decoded if one[1] != one[2]]:
                ids, expected, actual = min(wrong, key=lambda one: _oddness(one[1]))
                yield failed(
                    SAME_TEXT,
                    "The same ids are decoded to other text.",
                    *keys.stated_in("decoder", self._pair),
                    example=decoding_example(ids, first.model, expected, actual),
                )

    def _doubts(self) -> Iterator[FileCheck]:
        for place in self._pair.doubts():
            yield undecided(
                SAME_IDS,
                f"whether it matters that {place['file']}'s {place['key']} is not the same in the "
                f"other model. None of {len(self._texts):,} texts shows it. Try your own with "
                "`tokcert compare --converted`.",
            )


def _cannot_run(side: Side, other: Side, refusal: Refusal) -> FileCheck:
    file, advice = side.file, ""
    if isinstance(file, GgufFile) and file.algorithm == "gpt2":
        with suppress(Refusal):
            advice = keys.fitting_pre(file, other, [])
        (pre,) = file.steps["pre_tokenizer"]
        if advice and pre.value in ("", "default"):
            return failed(
                SAME_IDS,
                f"{file.name} does not say how to split a text, so an engine has to guess. "
                f"{advice}",
                side.says(pre),
                *map(other.says, other.file.steps.get("pre_tokenizer", ())),
            )
    return undecided(SAME_IDS, f"the ids of {file.name}, since {refusal}. {advice}".rstrip())


def _oddness(text: str) -> tuple[bool, int]:
    return not (text.isascii() and text.replace("\n", "").isprintable()), len(text)

"""Which key makes two files give other ids. A GGUF's is found by trying its other values."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal
from unicodedata import normalize

from tokcert.console.text import quoted
from tokcert.judging.file_checks import Statement
from tokcert.suite.loaded import Refusal
from tokcert_generator.inspection import probes
from tokcert_generator.inspection.findings import Side
from tokcert_generator.inspection.structure import Pair
from tokcert_generator.inspection.vocabularies import parting_merges
from tokcert_generator.own_model.facts import Fact
from tokcert_generator.own_model.gguf_file import GgufFile
from tokcert_generator.own_model.tokenizer_file import SECTIONS, Section, TokenizerFile
from tokcert_generator.recipes.spellings import ids_or_none

Part = Section | Literal["added_tokens"]

_WHAT = {
    "added_tokens": "They treat the text beside an added token differently.",
    "normalizer": "They change a text differently before they split it.",
    "pre_tokenizer": "They split a text at other places.",
    "model": "They make other tokens of the same piece of text.",
}
_STAGES: dict[Section, tuple[str, str]] = {
    "normalizer": ("normalize", "texts"),
    "pre_tokenizer": ("pre_tokenize", "pieces"),
}


def part_of(text: str, pair: Pair) -> Part:
    """The first in which the two differ on this text."""
    first, second = pair.first.file, pair.second.file
    if _added_token_in(text, pair):
        return "added_tokens"
    if first.has_stages and second.has_stages:
        for section, (op, key) in _STAGES.items():
            ours, theirs = (file.encoder.ask(op, texts=[text])[key] for file in (first, second))
            if ours != theirs:
                return section
        return "model"
    ours, theirs = (
        "".join(map(str, map(side.model.tokens.get, side.file.encoder.ids([text])[0])))
        for side in pair.sides
    )
    if ours != theirs:
        return "normalizer"
    is_split = "pre_tokenizer" in first.steps or "pre_tokenizer" in second.steps
    return "pre_tokenizer" if is_split and not pair.has_other_entries else "model"


def blame(part: Part, texts: list[str], pair: Pair) -> tuple[str, list[Statement]]:
    """What differs, and what each side says there. `texts` show it, the plainest first."""
    first, second = pair.sides
    if part == "added_tokens":
        return _WHAT[part], [
            _flags_of(_added_token_in(texts[0], pair), side) for side in (second, first)
        ]
    if part == "model" and pair.has_other_entries:
        return _WHAT[part], _other_entries(pair)
    for side, other in (second, first), (first, second):
        if not isinstance(side.file, GgufFile):
            continue
        if mended := _mended(side.file, other, part, texts):
            fact, advice = mended
            theirs = _facts_in(part, other)
            alike = next((one for one in theirs if one.key == fact.key), theirs[0])
            return f"{_WHAT[part]} {advice}", [side.says(fact), other.says(alike)]
        if not pair.is_one_family:
            return f"{_WHAT[part]} No value that tokcert tried mends {side.file.name}.", stated_in(
                part, pair
            )
    return _WHAT[part], stated_in(part, pair)


def stated_in(section: Section, pair: Pair) -> list[Statement]:
    ours, theirs = (_facts_in(section, side) for side in pair.sides)
    if pair.is_one_family:
        every = (
            [one for name in (section, *SECTIONS) for one in side.file.steps.get(name, ())]
            for side in pair.sides
        )
        for one, other in zip(*every, strict=True):
            if one.value != other.value:
                return [pair.second.says(other), pair.first.says(one)]
    return [pair.second.says(theirs[0]), pair.first.says(ours[0])]


def _facts_in(section: Section, side: Side) -> Sequence[Fact[Any]]:
    """Those of the section or, if the file has nothing there, of the nearest that has."""
    steps = side.file.steps
    nearest: tuple[Section, ...] = (section, "pre_tokenizer", "normalizer", "model")
    return next(steps[name] for name in nearest if steps.get(name))


def _added_token_in(text: str, pair: Pair) -> str:
    sought = (fact.value.content for fact in pair.first.file.facts.added_tokens)
    return max((token for token in sought if token.strip() and token in text), key=len, default="")


def _flags_of(token: str, side: Side) -> Statement:
    (fact, *_) = (one for one in side.file.facts.added_tokens if one.value.content == token)
    return side.says(
        fact, f"{quoted(token)}, with {', '.join(sorted(fact.value.flags)) or 'no flags'}"
    )


def _other_entries(pair: Pair) -> list[Statement]:
    first, second = pair.sides
    ours, theirs = first.file.merges, second.file.merges
    if ours and theirs and (parting := parting_merges(ours.value, theirs.value)):
        return [second.says(theirs, parting[1]), first.says(ours, parting[0])]
    id = pair.other_scores[0]
    return [
        side.says(scores, f"{quoted(side.file.vocabulary.tokens[id])} scores {scores.value[id]:g}")
        for side in (second, first)
        if (scores := side.file.scores)
    ]


def _mended(
    file: GgufFile, other: Side, section: Section, texts: list[str]
) -> tuple[Fact[Any], str] | None:
    """The key whose other value gives the right ids, and that value in words."""
    if section != "normalizer":
        advice = fitting_pre(file, other, texts) if file.algorithm == "gpt2" else ""
        return (file.steps["pre_tokenizer"][0], advice) if advice else None
    expected = list(ids_or_none(other.file.encoder, texts[:1]))
    ours, theirs = _character_map(file), _character_map(other.file)
    for fact in (fact for fact in file.steps["normalizer"] if fact is not ours):
        for value in (value for value in (True, False) if value != fact.value):
            with suppress(Refusal):
                if list(ids_or_none(file.encoder_with({fact.key: value}), texts[:1])) == expected:
                    return fact, f"With {fact.key} = {str(value).lower()}, the ids agree."
    if ours and theirs and ours.value != theirs.value:
        return ours, "Their character maps differ."
    return None


def _character_map(file: TokenizerFile) -> Fact[Any] | None:
    facts = file.steps.get("normalizer", ())
    return next((one for one in facts if one.key.endswith("precompiled_charsmap")), None)


def fitting_pre(file: GgufFile, other: Side, texts: list[str]) -> str:
    """Names the values of `tokenizer.ggml.pre` that give the other's ids. Empty if none does."""
    # In NFC already, so that only the split is tried.
    texts = [normalize("NFC", text) for text in (*texts, *probes.case_texts(probes.SPLIT_CASES))]
    answers = list(zip(texts, ids_or_none(other.file.encoder, texts), strict=True))
    names = [
        quoted(name)
        for name, encoder in file.encoders_by_pre()
        if all(ids is None or encoder.ids([text]) == [ids] for text, ids in answers)
    ]
    return f"{other.file.name} splits as {' or '.join(names)} does." if names else ""

"""What differs between the tokens of two models (ADR 0261)."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from tokcert.console.text import counted, first_difference, quoted
from tokcert.judging.file_checks import FileCheck, Statement
from tokcert.reports.types import Example
from tokcert.suite.loaded import Refusal
from tokcert_generator.inspection.findings import Side, failed, ids_example, some
from tokcert_generator.own_model.gguf_file import PADDING

VOCABULARY, KINDS = "0261.same-vocabulary", "0261.same-token-kinds"
_ORDINARY, _ADDED, _SPECIAL = "an ordinary token", "an added token", "a special token"


class Vocabularies:
    def __init__(self, first: Side, second: Side) -> None:
        self._first, self._second = first, second

    @cached_property
    def _unknown(self) -> set[int]:
        """One side's special tokens, where the other does not say which it has."""
        return {
            id
            for ours, theirs in ((self._first, self._second), (self._second, self._first))
            if not (ours.file.lists_all_special_tokens or ours.model.settings.added_tokens)
            for id in theirs.model.added.keys() | theirs.file.markers
            if _kinds(theirs, id) != {_ADDED}
            and _kinds(ours, id) == {_ORDINARY}
            and ours.model.tokens.get(id, theirs.model.tokens[id]) == theirs.model.tokens[id]
        }

    @cached_property
    def _other_tokens(self) -> list[int]:
        first, second = self._first.model.tokens, self._second.model.tokens
        ids = (id for id in first.keys() | second.keys() if first.get(id) != second.get(id))
        real = (
            id
            for id in ids
            if not all(PADDING.fullmatch(one[id]) for one in (first, second) if id in one)
        )
        return sorted(id for id in real if id not in self._unknown and not self._is_respelt(id))

    def _is_respelt(self, id: int) -> bool:
        """Converters write an added token with the spaces that it stands for."""
        first, second = (side.model.added.get(id) for side in (self._first, self._second))
        spellings = {one.value.content.replace("\u2581", " ") for one in (first, second) if one}
        return (
            bool(first and second)
            and len(spellings) == 1
            and self._first.file.family != self._second.file.family
        )

    @cached_property
    def _other_kinds(self) -> list[int]:
        sides = self._first, self._second
        marked = {id for side in sides for id in (*side.model.added, *side.file.markers)}
        ids = marked - self._unknown - set(self._other_tokens)
        return sorted(id for id in ids if _kinds(sides[0], id).isdisjoint(_kinds(sides[1], id)))

    @cached_property
    def disputed_ids(self) -> set[int]:
        """A text that has one of these shows nothing new."""
        padding = {*self._first.file.padding_ids, *self._second.file.padding_ids}
        return {*self._unknown, *self._other_tokens, *self._other_kinds, *padding}

    def tokens(self) -> Iterator[FileCheck]:
        first, second = self._first, self._second
        changes: dict[str, list[int]] = {}
        for id in self._other_tokens:
            token, there = first.model.tokens.get(id), second.model.tokens.get(id)
            if token in second.model.ids:
                changes.setdefault("moves", []).append(id)
            elif token is not None:
                is_renamed = there is not None and there not in first.model.ids
                changes.setdefault("renames" if is_renamed else "lacks", []).append(id)
            elif there not in first.model.ids:
                changes.setdefault("adds", []).append(id)
        for verb, ids in changes.items():
            owner = second if verb == "adds" else first
            tokens = [owner.model.tokens[id] for id in ids]
            yield failed(
                VOCABULARY,
                f"{second.file.name} {verb} {counted(len(ids), 'token')}: "
                f"{some(list(map(quoted, tokens)))}.",
                *(_place_of(tokens[0], ids[0], side) for side in (second, first)),
                example=self._example(ids[0], owner),
                evidence=[[id, second.model.tokens.get(id)] for id in ids],
            )

    def kinds(self) -> Iterator[FileCheck]:
        first, second = self._first, self._second
        changes: dict[tuple[str, str], list[int]] = {}
        for id in self._other_kinds:
            changes.setdefault((max(_kinds(first, id)), max(_kinds(second, id))), []).append(id)
        for (before, after), ids in changes.items():
            token = quoted(first.model.tokens[ids[0]])
            effect = (
                "An ordinary token is not sought in a text, which gets its pieces."
                if _ORDINARY in (before, after)
                else "A special token is left out of decoded text, and an added one is not."
            )
            yield failed(
                KINDS,
                f"{some([quoted(first.model.tokens[id]) for id in ids])}: {before} became {after}. "
                f"{effect}",
                *(
                    side.says(
                        side.model.added.get(ids[0]) or side.file.fact(side.file.kinds_key, None),
                        f"{token} is {kind}",
                    )
                    for side, kind in ((second, after), (first, before))
                ),
                example=self._example(ids[0], first),
                evidence=ids,
            )

    def _example(self, id: int, owner: Side) -> Example | None:
        first, second = self._first, self._second
        with suppress(Refusal):
            text = (
                owner.model.tokens[id]
                if id in owner.model.added
                else owner.file.encoder.decode([[id]])[0]
            )
            expected, actual = (_ids_of(text, side) for side in (first, second))
            if expected != actual:
                return ids_example(text, first.model, expected, actual, second.model.tokens)
        return None


def _ids_of(text: str, side: Side) -> list[int]:
    """A .model does not know the tokens that its settings add."""
    id = side.model.ids.get(text)
    return [id] if id in side.model.added and id is not None else side.file.encoder.ids([text])[0]


def _kinds(side: Side, id: int) -> set[str]:
    """More than one, where its file does not say."""
    if fact := side.model.added.get(id):
        return {True: {_SPECIAL}, False: {_ADDED}, None: {_SPECIAL, _ADDED}}[fact.value.is_special]
    return {_SPECIAL} if id in side.file.markers else {_ORDINARY}


def _place_of(token: str, id: int, side: Side) -> Statement:
    model, file = side.model, side.model.main
    own = model.ids.get(token)
    fact = model.added.get(id if own is None else own)
    if own is not None:
        return side.says(fact or file.fact(file.tokens_key, None), f"{quoted(token)} is {own}")
    if id in model.tokens:
        return side.says(
            fact or file.fact(file.tokens_key, None), f"{id} is {quoted(model.tokens[id])}"
        )
    is_past_the_end = (
        file.has_stages and file.kinds_key == "added_tokens" and id > max(model.tokens, default=0)
    )
    return side.says(
        file.fact(file.kinds_key if is_past_the_end else file.tokens_key, None),
        f"lacks {quoted(token)}",
    )


def parting_merges(first: Sequence[str], second: Sequence[str]) -> tuple[str, str] | None:
    """What each list has at the first rank where they differ."""
    at = first_difference(first, second)
    if at == len(first) == len(second):
        return None
    one, other = (
        f"merge {at + 1:,} of {len(merges):,} is {quoted(merges[at])}"
        if at < len(merges)
        else f"ends after {at:,}"
        for merges in (first, second)
    )
    return one, other

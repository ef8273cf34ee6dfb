"""What differs between the vocabularies of an original and its conversion."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace

from tokcert.console.text import first_difference, quoted
from tokcert.suite.model import Model, read_vocabulary
from tokcert_generator.formats import handler_of
from tokcert_generator.own_model.model import OwnModel
from tokcert_reference.formats import gguf
from tokcert_reference.formats.gguf_keys import SPECIAL_TYPES, Keys
from tokcert_reference.sentencepiece.vocabulary import PieceType

_EXAMPLES = 3
_NAME = re.compile(r"\[.+\]")


@dataclass(frozen=True)
class Entries:
    tokens: Mapping[int, str]
    special: Set[int]
    added: Set[int] | None
    """Matched in a text, and not special. None for a .model, whose reader does not list them."""
    merges: Sequence[str] | None

    @classmethod
    def of_model(cls, model: Model, own: OwnModel) -> "Entries":
        vocabulary = read_vocabulary(model, own.folder)
        special = {entry["id"] for entry in vocabulary.added if entry["special"]}
        added = {entry["id"] for entry in vocabulary.added} - special
        merges = handler_of(model.format).merges([own.files[path] for path in model.files])
        if vocabulary.markers:
            return cls(vocabulary.tokens, set(vocabulary.markers), None, merges)
        return cls(vocabulary.tokens, special, added, merges)

    @classmethod
    def of_gguf(cls, keys: Keys) -> "Entries":
        tokens, types = keys.tokens, keys.types
        if keys.get("model", bytes) == b"bert":
            # llama.cpp's converter leaves a name in brackets, such as [unused0], as it is.
            tokens = [
                token if _NAME.fullmatch(token) else gguf.word_piece_entry(token, kind)
                for token, kind in zip(tokens, types, strict=False)
            ]
        return cls(
            dict(enumerate(tokens)),
            {id for id, kind in enumerate(types) if kind in SPECIAL_TYPES},
            {id for id, kind in enumerate(types) if kind == PieceType.USER_DEFINED},
            keys.texts("merges") if keys.has("merges") else None,
        )

    def added_beyond(self, original: "Entries") -> list[str]:
        """The tokens that it matches in a text, at ids that the original lacks."""
        ids = sorted({*self.special, *(self.added or ())} - original.tokens.keys())
        known = set(original.tokens.values())
        return [self.tokens[id] for id in ids if self.tokens[id] and self.tokens[id] not in known]

    def share_of(self, original: "Entries") -> float:
        """How much of the original's vocabulary it has, at any id."""
        theirs = set(original.tokens.values())
        return len(theirs.intersection(self.tokens.values())) / max(len(theirs), 1)


def differences(original: Entries, copy: Entries) -> list[str]:
    lines = [*_tokens(original, copy), *_types(original, copy), *_merges(original, copy)]
    lines = lines or [f"The vocabularies agree on all {len(original.tokens):,} entries."]
    if padding := len(copy.tokens.keys() - original.tokens.keys()):
        lines.append(f"Ids that the original does not use, which is no fault: {padding:,}.")
    return lines


def altered_entries(original: Entries, copy: Entries) -> list[str]:
    """Where ordinary entries differ, ids or text do. Converters respell the others on purpose."""
    marked = {*original.special, *copy.special, *(original.added or ()), *(copy.added or ())}
    ordinary = {id: token for id, token in original.tokens.items() if id not in marked}
    return list(_tokens(replace(original, tokens=ordinary), copy))


def _tokens(original: Entries, copy: Entries) -> Iterator[str]:
    places = {token: id for id, token in copy.tokens.items()}
    known = set(original.tokens.values())
    moved, renamed, lost = [], [], []
    for id, token in original.tokens.items():
        there = copy.tokens.get(id)
        if there == token:
            continue
        if token in places:
            moved.append(f"{quoted(token)} from {id} to {places[token]}")
        elif there is not None and there not in known:
            renamed.append(f"{quoted(token)} to {quoted(there)} at {id}")
        else:
            lost.append(f"{quoted(token)} at {id}")
    for what, examples in (("lost", lost), ("renamed", renamed), ("moved", moved)):
        yield from _line(f"Entries {what}", examples)


def _types(original: Entries, copy: Entries) -> Iterator[str]:
    has_added = original.added is not None and copy.added is not None

    def kind(id: int, entries: Entries) -> str:
        is_added = has_added and id in (entries.added or ())
        return "special" if id in entries.special else "added" if is_added else "ordinary"

    marked = {*original.special, *copy.special, *(original.added or ()), *(copy.added or ())}
    changed = [
        f"{quoted(original.tokens[id])} from {kind(id, original)} to {kind(id, copy)}"
        for id in sorted(marked & original.tokens.keys())
        if copy.tokens.get(id) == original.tokens[id] and kind(id, original) != kind(id, copy)
    ]
    return _line("Token types changed", changed)


def _merges(original: Entries, copy: Entries) -> Iterator[str]:
    theirs, ours = original.merges, copy.merges
    if not (theirs and ours) or theirs == ours:
        return
    in_theirs, in_ours = set(theirs), set(ours)
    yield from _line("Merges lost", [quoted(one) for one in theirs if one not in in_ours])
    yield from _line("Merges added", [quoted(one) for one in ours if one not in in_theirs])
    shared = [one for one in theirs if one in in_ours], [one for one in ours if one in in_theirs]
    if (at := first_difference(*shared)) < min(map(len, shared)):
        yield f"The merges are in another order, from {quoted(shared[0][at])} on."


def _line(what: str, examples: list[str]) -> Iterator[str]:
    if examples:
        yield f"{what}: {len(examples):,}, such as {'; '.join(examples[:_EXAMPLES])}."

"""Upstream's answers to documents, worked out as they are read."""

import re
from collections.abc import Sequence
from contextlib import suppress

from tokcert.formats.vocabulary import Vocabulary
from tokcert.suite.conversion import Conversion
from tokcert.suite.loaded import Refusal
from tokcert.suite.model import Model, read_vocabulary
from tokcert.suite.records import Record
from tokcert_generator.authorities.authority import load_upstream
from tokcert_generator.own_model.model import OwnModel
from tokcert_generator.recipes.spellings import ids_or_none

_ADDED_TOKENS = ("added_tokens",)


class Upstream:
    def __init__(self, model: Model, own: OwnModel, conversion: Conversion | None) -> None:
        self.loaded = load_upstream(model, own.folder)
        self.vocabulary: Vocabulary = read_vocabulary(model, own.folder)
        self._conversion, added = conversion, self.vocabulary.added
        spellings = (re.escape(one["content"]) for one in added if one["content"])
        self._added = re.compile("|".join(spellings) or "(?!)")
        # These are matched after normalizing, and so under other spellings too.
        self._respelt = {one["id"] for one in added if one["normalized"]}
        variants = own.variants.get(model.key, {}).items()
        self._variants = {name: load_upstream(one, own.folder) for name, one in variants}

    def records(self, texts: Sequence[str]) -> list[Record | None]:
        """None where upstream has no answer, or the copy cannot be asked."""
        return list(map(self._record, texts, ids_or_none(self.loaded, texts)))

    def variant_giving(self, text: str, ids: list[int]) -> str | None:
        """A rule permits such answers by name, at either level."""
        for name, upstream in self._variants.items():
            with suppress(Refusal):
                if upstream.ids([text]) == [ids]:
                    return name
        return None

    def _record(self, text: str, ids: list[int] | None) -> Record | None:
        if ids is None:
            return None
        is_added = self._added.search(text) or (self._respelt and not self._respelt.isdisjoint(ids))
        record = Record(text, answer={"ids": ids}, needs=_ADDED_TOKENS if is_added else ())
        copy = self._conversion
        return record if copy is None or copy.can_ask(record) else None

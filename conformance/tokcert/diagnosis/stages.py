"""What the reference makes of a text on its way to ids, and what any ids spell."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from tokcert.formats.vocabulary import UNKNOWN_TOKENS, Vocabulary
from tokcert.suite.model import Model
from tokcert.suite.spelling import Spelling
from tokcert_reference.pipeline import Tokenizer
from tokcert_reference.ranks import RankTokenizer
from tokcert_reference.steps.added_tokens import Found
from tokcert_reference.text import alignment

UNKNOWN = b"\xff"
"""What an unknown token spells. No UTF-8 has this byte."""

_ENTRIES_READ = 60_000
_SPACE = "\u2581"
_FALLBACK = re.compile("<0x([0-9A-F]{2})>")


class Stages:
    """Pieces and tokens are given as the bytes that they stand for, so that they can be compared.

    Where the vocabulary marks the starts or the ends of words, a space stands for the mark.
    """

    def __init__(self, tokenizer: Any, model: Model, vocabulary: Vocabulary) -> None:
        self._tokenizer, self.vocabulary = tokenizer, vocabulary
        self._pipeline = tokenizer if isinstance(tokenizer, Tokenizer) else None
        inner = self._pipeline.model if self._pipeline else None
        is_byte_level = "ByteLevel" in model.components
        prefix, suffix = (getattr(inner, name, "") for name in ("prefix", "suffix"))
        self._spelling = Spelling(is_byte_level, _SPACE, prefix, suffix)
        self._unknown = getattr(inner, "unk_token", None)
        self.marks_words = bool(prefix or suffix)
        self.is_sentencepiece = "SentencePiece" in model.components
        self.has_metaspace = "Metaspace" in model.components
        self.has_limits = bool(self._pipeline and (tokenizer.truncation or tokenizer.padding))

    @cached_property
    def special_ids(self) -> set[int]:
        return {*self.vocabulary.added_ids_but_unknown, *self.vocabulary.markers} - {
            self.vocabulary.unknown_id
        }

    @cached_property
    def entries(self) -> list[str]:
        """Those of the first that are whole text."""
        first = self.spelled(list(islice(self.vocabulary.tokens, _ENTRIES_READ)))
        texts = (data.decode(errors="replace") for data in first)
        return [text for text in texts if "\ufffd" not in text]

    def text_giving(self, entry: str) -> str:
        """Without the space that the pipeline adds by itself."""
        return entry.removeprefix(" ") if self.pieces("a") == [b" a"] else entry

    def has_no_entry_for(self, ids: Sequence[int]) -> bool:
        """Whether the model had to fall back on the unknown token, or on bytes."""
        entries = (self.vocabulary.tokens[id] for id in ids)
        return any(map(_FALLBACK.fullmatch, entries)) or UNKNOWN in b"".join(self.spelled(ids))

    def normalized(self, text: str) -> str:
        """As a text that can be sent again."""
        if not (self._pipeline or self.is_sentencepiece):
            return text
        normalized: str = self._tokenizer.normalize(text)
        if not self.is_sentencepiece:
            return normalized
        has_dummy_prefix = self._tokenizer.normalize("a").startswith(_SPACE)
        return normalized.removeprefix(_SPACE * has_dummy_prefix).replace(_SPACE, " ")

    def has_added_token(self, text: str) -> bool:
        return any(isinstance(word, Found) for word in self._words(text))

    def pieces(self, text: str) -> list[bytes]:
        if self.is_sentencepiece:
            return [self._spelling.data(self._tokenizer.normalize(text))]
        if not self._pipeline:
            ranks: RankTokenizer = self._tokenizer
            ranks = ranks if isinstance(ranks, RankTokenizer) else self._tokenizer.ranks
            return [piece.encode() for piece in ranks.pieces(text)]
        start, end = (b" " * bool(mark) for mark in (self._spelling.prefix, self._spelling.suffix))
        bare = Spelling(self._spelling.byte_level, _SPACE)
        words = (word.text if isinstance(word, Found) else word for word in self._words(text))
        return [start + bare.data(str(word)) + end for word in words]

    def unlimited_ids(self, text: str) -> list[int] | None:
        """Before truncation and padding."""
        return self._pipeline.sequence_ids(text, 0) if self._pipeline else None

    def spelled(self, ids: Sequence[int]) -> list[bytes]:
        return list(map(self._data, ids))

    def _data(self, id: int) -> bytes:
        entry, spelling = self.vocabulary.tokens.get(id, UNKNOWN_TOKENS[0]), self._spelling
        starts = bool(spelling.prefix) and not entry.startswith(spelling.prefix)
        if id == self.vocabulary.unknown_id or entry in (self._unknown, *UNKNOWN_TOKENS):
            return b" " * starts + UNKNOWN
        if byte := _FALLBACK.fullmatch(entry):
            return bytes.fromhex(byte[1])
        ends = bool(spelling.suffix) and entry.endswith(spelling.suffix)
        return b" " * starts + spelling.data(entry) + b" " * ends

    def _words(self, text: str) -> Sequence[str | Found]:
        return self._pipeline.words(alignment.track(text)) if self._pipeline else ()

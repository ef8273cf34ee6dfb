"""Ports of BERT's vocab.txt tokenizer, with one bug each."""

from __future__ import annotations

import re
import unicodedata
from functools import cache
from typing import Any

from tokenizers import Regex, decoders, normalizers, pre_tokenizers

from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter


@cache
def punctuation() -> list[str]:
    """The characters that upstream's own tables make a word of."""
    split = pre_tokenizers.BertPreTokenizer().pre_tokenize_str
    candidates = (c for c in map(chr, range(0x20000)) if unicodedata.category(c)[0] in "PSM")
    return [c for c in candidates if len(split(f"a{c}a")) == 3]


def splitter(characters: list[str]) -> Any:
    pattern = "[" + "".join(f"\\x{{{ord(c):x}}}" for c in characters) + "]"
    return pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Split(Regex(pattern), "isolated")]
    )


class Port(TokenizersAdapter):
    profiles = ("bert",)
    features: tuple[str, ...] = ()

    def hello(self) -> dict[str, Any]:
        return {
            "name": "port",
            "version": "1",
            "formats": ["vocab_txt"],
            "features": list(self.features),
        }

    def load(self, *, model: str, format: str, path: str, options: dict[str, Any]) -> None:
        super().load(model=model, format=format, path=path, options=options)
        self.options = options
        self.unknown = self.tokenizer.token_to_id(options["unk_token"])
        self.adjust()

    def adjust(self) -> None:
        """Change the tokenizer once it is loaded."""

    def encode(self, *, texts: list[str], **request: Any) -> dict[str, Any]:
        ids = super().encode(texts=texts, **request)["ids"]
        return {"ids": list(map(self.revise, texts, ids))}

    def revise(self, text: str, ids: list[int]) -> list[int]:
        return ids

    def words(self, text: str) -> list[str]:
        return self.pre_tokenize(texts=[text])[0]

    def word_ids(self, word: str) -> list[int]:
        return [token.id for token in self.tokenizer.model.tokenize(word)]


class StripsOnlyLatinAccents(Port):
    """Deletes U+0300 to U+036F in place of category Mn."""

    component = "normalize"
    labels = ("0144.strips-accents",)

    def adjust(self) -> None:
        if not (self.options["basic_tokenization"] and self.options["strip_accents"]):
            return
        self.tokenizer.normalizer = normalizers.Sequence(
            [
                normalizers.BertNormalizer(
                    handle_chinese_chars=self.options["handle_chinese_chars"],
                    strip_accents=False,
                    lowercase=False,
                ),
                normalizers.NFD(),
                normalizers.Replace(Regex("[\u0300-\u036f]"), ""),
                *([normalizers.Lowercase()] if self.options["lowercase"] else []),
            ]
        )


class FormatCharactersBecomeSpaces(Port):
    """Soft hyphens, joiners and direction marks are blanked, not deleted."""

    component = "normalize"
    labels = ("0144.drops-controls",)

    def adjust(self) -> None:
        if self.options["basic_tokenization"]:
            self.tokenizer.normalizer = normalizers.Sequence(
                [normalizers.Replace(Regex(r"\p{Cf}"), " "), self.tokenizer.normalizer]
            )


class BacktickIsNoPunctuation(Port):
    """The ASCII range 91 to 96 leaves out its end."""

    component = "split"
    labels = ("0201.ascii-symbols",)

    def adjust(self) -> None:
        if self.options["basic_tokenization"]:
            self.tokenizer.pre_tokenizer = splitter([c for c in punctuation() if c != "`"])


class QuoteCategoriesForgotten(Port):
    """The switch over punctuation categories has no case for Pi and Pf."""

    component = "split"
    labels = ("0144.splits-punctuation",)

    def adjust(self) -> None:
        if self.options["basic_tokenization"]:
            self.tokenizer.pre_tokenizer = splitter(
                [c for c in punctuation() if unicodedata.category(c) not in ("Pi", "Pf")]
            )


class WordCapInBytes(Port):
    """Compares a word's UTF-8 length with the cap."""

    component = "model"
    labels = ("0200.cap-counts-code-points",)

    def revise(self, text: str, ids: list[int]) -> list[int]:
        cap = self.options["max_chars_per_word"]
        # Normalization gives at most nine bytes for a code point.
        if text.isascii() or self.unknown is None or len(text) * 9 <= cap:
            return ids
        words = self.words(text)
        if all(len(word.encode()) <= cap for word in words):
            return ids
        return [
            id
            for word in words
            for id in ([self.unknown] if len(word.encode()) > cap else self.word_ids(word))
        ]


class KeepsPiecesBeforeUnknown(Port):
    """Writes pieces straight to the output, and cannot take them back on a failure."""

    component = "model"
    labels = ("0200.all-or-nothing",)

    def adjust(self) -> None:
        self.vocabulary = self.tokenizer.get_vocab()
        self.longest = max(map(len, self.vocabulary), default=0)

    def revise(self, text: str, ids: list[int]) -> list[int]:
        if self.unknown not in ids:
            return ids
        return [id for word in self.words(text) for id in self.pieces(word)]

    def pieces(self, word: str) -> list[int]:
        ids = self.word_ids(word)
        if ids != [self.unknown] or len(word) > self.options["max_chars_per_word"]:
            return ids
        ids, start = [], 0
        while start < len(word):
            prefix = self.options["continuation_prefix"] if start else ""
            for end in range(min(len(word), start + self.longest), start, -1):
                if (piece := prefix + word[start:end]) in self.vocabulary:
                    ids.append(self.vocabulary[piece])
                    start = end
                    break
            else:
                return [*ids, self.unknown]
        return ids


class CleansUpJoinedText(Port):
    """Runs the cleanup replacements once, over the whole decoded text."""

    component = "decode"
    labels = ("0203.cleanup-per-token", "0203.cleanup")
    features = ("decode",)
    replacements = (
        *((" " + mark, mark) for mark in ".?!,"),
        (" ' ", "'"),
        (" do not", " don't"),
        *((" " + ending, ending) for ending in ("n't", "'m", "'s", "'ve", "'re")),
    )

    def adjust(self) -> None:
        self.tokenizer.decoder = decoders.WordPiece(self.options["continuation_prefix"], False)

    def decode(self, **request: Any) -> list[str]:
        texts = super().decode(**request)
        for old, new in self.replacements:
            texts = [text.replace(old, new) for text in texts]
        return texts


class SpecialTokensNeedWhitespace(Port):
    """Looks special tokens up among whitespace-separated words, so "[MASK]." has none."""

    component = "added_tokens"
    labels = ("0232.matched-whole",)
    features = ("added_tokens",)

    def adjust(self) -> None:
        contents = [t["content"] for t in self.options["added_tokens"] if t["special"]]
        either = "|".join(map(re.escape, sorted(contents, key=len, reverse=True))) or "(?!)"
        self.anywhere = re.compile(either)
        self.alone = re.compile(rf"(?<!\S)({either})(?!\S)")

    def revise(self, text: str, ids: list[int]) -> list[int]:
        if not self.anywhere.search(text):
            return ids
        parts = self.alone.split(text)
        if not any(map(self.anywhere.search, parts[::2])):
            return ids
        ids = []
        for at, part in enumerate(parts):
            self.tokenizer.encode_special_tokens = at % 2 == 0
            ids += self.tokenizer.encode(part, add_special_tokens=False).ids
        return ids

"""Ports of GPT-2's tokenizer and of tiktoken, with one bug each."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

from tokenizers import Regex, models, pre_tokenizers

from tokcert_generator.authorities.tiktoken_adapter import TiktokenAdapter
from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter


@lru_cache(maxsize=1 << 18)
def hash_code(piece: str) -> int:
    """Java's String.hashCode."""
    value = 0
    for character in piece:
        value = (31 * value + ord(character)) & 0xFFFFFFFF
    return value


class Gpt2Port(TokenizersAdapter):
    profiles = ("gpt2",)
    features: tuple[str, ...] = ()

    def hello(self) -> dict[str, Any]:
        return {
            "name": "port",
            "version": "1",
            "formats": ["vocab_merges"],
            "features": list(self.features),
        }

    def load(self, *, model: str, format: str, path: str, options: dict[str, Any]) -> None:
        super().load(model=model, format=format, path=path, options=options)
        self.path, self.options = path, options
        self.adjust()

    def adjust(self) -> None:
        """Change the tokenizer once it is loaded."""

    def read(self) -> tuple[dict[str, int], list[tuple[str, str]]]:
        vocab, merges = models.BPE.read_file(self.path, self.options["merges_path"])
        return vocab, merges


class AsciiWhitespaceClass(Gpt2Port):
    """The regex engine's whitespace class is ASCII only, as Java's is by default."""

    component = "split"
    labels = ("0211.whitespace-class", "0211.character-classes")

    def adjust(self) -> None:
        space = r" \t\n\x0b\f\r"
        pattern = (
            r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+"
            + r"| ?[^_\p{L}\p{N}]+|[_]+(?![^_])|[_]+".replace("_", space)
        )
        self.tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [
                pre_tokenizers.Split(Regex(pattern), "isolated"),
                pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
            ]
        )

    def encode(self, *, texts: list[str], **request: Any) -> dict[str, Any]:
        if self.options["add_prefix_space"]:
            texts = [" " + text if text and text[0] != " " else text for text in texts]
        return super().encode(texts=texts, **request)


class HashMergesAreComments(Gpt2Port):
    """Skips the header of merges.txt by skipping every line that starts with #."""

    component = "model"
    labels = ("0212.every-merge", "0243.every-entry")

    def adjust(self) -> None:
        vocabulary, merges = self.read()
        kept = [merge for merge in merges if not merge[0].startswith("#")]
        self.tokenizer.model = models.BPE(vocabulary, kept)


class ByteAdStandsForItself(Gpt2Port):
    """Takes A1-FF as one printable range, so byte AD has no entry and is lost."""

    component = "model"
    labels = ("0212.stand-ins",)

    def adjust(self) -> None:
        vocabulary, merges = self.read()
        self.tokenizer.model = models.BPE(
            {token: id for token, id in vocabulary.items() if "\u0143" not in token},
            [merge for merge in merges if "\u0143" not in "".join(merge)],
        )


class DecodesEachTokenAlone(Gpt2Port):
    """Makes a string of each token's bytes, then joins the strings."""

    component = "decode"
    labels = ("0214.bytes-together",)
    features = ("decode",)

    def decode(self, *, ids: list[list[int]], skip_special_tokens: bool) -> list[str]:
        texts = {
            id: self.tokenizer.decode([id], skip_special_tokens=skip_special_tokens)
            for id in set().union(*ids)
        }
        return ["".join(texts[id] for id in one) for one in ids]


class CacheKeyedByHash(Gpt2Port):
    """The cache of pieces stores a hash of each key, and never the key."""

    component = "state"
    labels = ("0245.any-history", "0215.no-state")

    def adjust(self) -> None:
        self.cache: dict[int, list[int]] = {}

    def encode(self, *, texts: list[str], **request: Any) -> dict[str, Any]:
        return {"ids": list(map(self.text_ids, texts))}

    def text_ids(self, text: str) -> list[int]:
        ids: list[int] = []
        for piece, _ in self.tokenizer.pre_tokenizer.pre_tokenize_str(text):
            key = hash_code(piece)
            if key not in self.cache:
                self.cache[key] = [token.id for token in self.tokenizer.model.tokenize(piece)]
            ids += self.cache[key]
        return ids


class TiktokenPort(TiktokenAdapter):
    profiles = ("tiktoken",)
    features: tuple[str, ...] = ()

    def hello(self) -> dict[str, Any]:
        return {
            "name": "port",
            "version": "1",
            "formats": ["tiktoken"],
            "features": list(self.features),
        }

    def load(self, *, model: str, format: str, path: str, options: dict[str, Any]) -> None:
        options = {**options, **self.changes(options)}
        super().load(model=model, format=format, path=path, options=options)

    def changes(self, options: dict[str, Any]) -> dict[str, Any]:
        return {}


class PossessiveIntervalRepeats(TiktokenPort):
    """The regex engine reads {1,3}+ as a repeat of a repeat, as Oniguruma does."""

    component = "split"
    labels = ("0248.pattern-syntax", "0249.digits")

    def changes(self, options: dict[str, Any]) -> dict[str, Any]:
        return {"pattern": options["pattern"].replace(r"\p{N}{1,3}+", r"\p{N}+")}


class PunctuationTakesNoSlashes(TiktokenPort):
    """The punctuation branch of o200k's pattern was copied from cl100k's."""

    component = "split"
    labels = ("0249.line-breaks-after-punctuation",)

    def changes(self, options: dict[str, Any]) -> dict[str, Any]:
        return {"pattern": options["pattern"].replace(r"[\r\n/]*", r"[\r\n]*")}


class SpecialIdsCountedUp(TiktokenPort):
    """Numbers the special tokens on from the first, with no gaps."""

    component = "added_tokens"
    labels = ("0248.special-tokens", "0232.ids")
    features = ("added_tokens",)

    def changes(self, options: dict[str, Any]) -> dict[str, Any]:
        tokens = sorted(options["added_tokens"], key=lambda token: token["id"])
        return {"added_tokens": [{**t, "id": tokens[0]["id"] + at} for at, t in enumerate(tokens)]}


class DecoderEatsByteOrderMark(TiktokenPort):
    """Reads the bytes with a TextDecoder that has its default settings."""

    component = "decode"
    labels = ("0248.decoding",)
    features = ("decode",)

    def decode(self, **request: Any) -> list[str]:
        return [text.removeprefix("\ufeff") for text in super().decode(**request)]


class ModifiedUtf8AtTheBinding(TiktokenPort):
    """Text crosses JNI as modified UTF-8, and is read lossily as standard UTF-8."""

    component = "normalize"
    labels = ("0248.text-as-it-is",)
    astral = re.compile("[\U00010000-\U0010ffff]")

    def encode(self, *, texts: list[str], **request: Any) -> list[list[int]]:
        texts = [self.astral.sub("\ufffd" * 6, text).replace("\0", "\ufffd" * 2) for text in texts]
        return super().encode(texts=texts, **request)

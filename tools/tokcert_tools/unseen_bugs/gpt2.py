"""Bugs in ports that read a vocab.json and a merges.txt."""

from typing import Any

from tokenizers import Regex, normalizers, pre_tokenizers

from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter

_PATTERN = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"


class Port(TokenizersAdapter):
    profiles = ("gpt2", "gpt2-options")
    features: tuple[str, ...] = ()

    def hello(self) -> dict[str, Any]:
        declared = {"formats": ["vocab_merges"], "features": list(self.features)}
        return {"name": type(self).__name__, "version": "1", **declared}


class OwnPattern(Port):
    pattern = _PATTERN

    def load(self, **request: Any) -> None:
        super().load(**request)
        if request["options"]["add_prefix_space"]:
            self.tokenizer.normalizer = normalizers.Sequence(
                [normalizers.Prepend(" "), normalizers.Replace(Regex(r"\A  "), " ")]
            )
        self.tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [
                pre_tokenizers.Split(Regex(self.pattern), "isolated"),
                pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
            ]
        )


class GroupsLineBreaksAsLaterModelsDo(OwnPattern):
    labels = ("0211.whitespace-runs",)
    pattern = _PATTERN.replace(r"|\s+(?!\S)", r"|\s*[\r\n]+|\s+(?!\S)")


class EndsContractionsAtWordBoundaries(OwnPattern):
    labels = ("0211.contractions",)
    pattern = _PATTERN.replace("|re)", r"|re)(?!\p{L})")


class TakesPunctuationOneAtATime(OwnPattern):
    labels = ("0211.others",)
    pattern = _PATTERN.replace(r"\p{N}]+", r"\p{N}]")


class ReadsTextWithUniversalNewlines(Port):
    labels = ("0212.no-normalization",)

    def encode(self, *, texts: list[str], **request: Any) -> dict[str, Any]:
        texts = [text.replace("\r\n", "\n").replace("\r", "\n") for text in texts]
        return super().encode(texts=texts, **request)


class MergesInABufferOf32Bytes(Port):
    labels = ("0215.long-words", "0212.every-merge")

    def load(self, **request: Any) -> None:
        super().load(**request)
        self.tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [self.tokenizer.pre_tokenizer, pre_tokenizers.FixedLength(32)]
        )


class NeverFlushesItsUtf8Decoder(Port):
    labels = ("0214.invalid-bytes",)
    features = ("decode",)

    def decode(self, **request: Any) -> list[str]:
        texts = super().decode(**request)
        return [
            text if self._ends_with_real_replacement(ids) else text.removesuffix("\ufffd")
            for text, ids in zip(texts, request["ids"], strict=True)
        ]

    def _ends_with_real_replacement(self, ids: list[int]) -> bool:
        return "".join(self.tokenizer.id_to_token(one) or "" for one in ids).endswith("ï¿½")


class CachesWordsByAWeakHash(Port):
    """Words with the same length, start and end share a slot."""

    labels = ("state",)

    def load(self, **request: Any) -> None:
        super().load(**request)
        self.cache: dict[tuple[int, str, str], list[int]] = {}

    def encode(self, *, texts: list[str], **request: Any) -> dict[str, Any]:
        split = self.tokenizer.pre_tokenizer.pre_tokenize_str
        return {"ids": [[i for word, _ in split(text) for i in self._ids(word)] for text in texts]}

    def _ids(self, word: str) -> list[int]:
        key = len(word), word[:3], word[-2:]
        if key not in self.cache:
            self.cache[key] = [token.id for token in self.tokenizer.model.tokenize(word)]
        return self.cache[key]


class NeedsAnEndOfTextToken(Port):
    labels = ("refusal",)

    def load(self, **request: Any) -> None:
        super().load(**request)
        if self.tokenizer.token_to_id("<|endoftext|>") is None:
            raise KeyError("<|endoftext|>")

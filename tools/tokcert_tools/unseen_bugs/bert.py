"""Bugs in ports that read a vocab.txt."""

from typing import Any

import regex
from tokenizers import Regex, models, normalizers, pre_tokenizers

from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter


class Port(TokenizersAdapter):
    profiles = ("bert", "bert-options")
    features: tuple[str, ...] = ()

    def hello(self) -> dict[str, Any]:
        declared = {"formats": ["vocab_txt"], "features": list(self.features)}
        return {"name": type(self).__name__, "version": "1", **declared}

    def load(self, **request: Any) -> None:
        super().load(**request)
        if request["options"]["basic_tokenization"]:
            self.spoil(request["options"])

    def spoil(self, options: dict[str, Any]) -> None:
        """Puts the bug into a tokenizer that has basic tokenization."""


class SpacesOutFormatCharacters(Port):
    labels = ("0144.drops-controls",)

    def spoil(self, options: dict[str, Any]) -> None:
        spaced = normalizers.Replace(Regex(r"[\u00ad\u200b-\u200f\u2060\ufeff]"), " ")
        self.tokenizer.normalizer = normalizers.Sequence([spaced, self.tokenizer.normalizer])


class KnowsCommonPunctuationOnly(Port):
    labels = ("0144.splits-punctuation",)

    def spoil(self, options: dict[str, Any]) -> None:
        table = r"[!-/:-@\[-`{-~]|(?=\p{P})[\u00a1-\u00bf\u2010-\u205e\u3000-\u303f\uff00-\uff65]"
        self.tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Split(Regex(table), "isolated")]
        )


class StripsAccentsWithoutDecomposing(Port):
    labels = ("0144.strips-accents", "0201.canonical-decomposition")

    def spoil(self, options: dict[str, Any]) -> None:
        if options["strip_accents"]:
            self.tokenizer.normalizer.strip_accents = False
            marks = normalizers.Replace(Regex(r"\p{Mn}"), "")
            self.tokenizer.normalizer = normalizers.Sequence([self.tokenizer.normalizer, marks])


class LowercasesOnlyIfAsciiCapitalsAppear(Port):
    """A fast path skips lowercasing for a text with none of A to Z."""

    labels = ("0144.lowercases",)

    def load(self, **request: Any) -> None:
        super().load(**request)
        self.options = request["options"]

    def encode(self, *, texts: list[str], **request: Any) -> dict[str, Any]:
        ids = []
        for text in texts:
            if self.options["basic_tokenization"] and self.options["lowercase"]:
                self.tokenizer.normalizer.lowercase = bool(regex.search("[A-Z]", text))
            ids.append(self.tokenizer.encode(text).ids)
        return {"ids": ids}


class LooksAheadTwelveCharacters(Port):
    labels = ("0200.longest-match",)

    def spoil(self, options: dict[str, Any]) -> None:
        prefix, unknown = options["continuation_prefix"], options["unk_token"]
        self.tokenizer.model = models.WordPiece(
            {
                token: number
                for token, number in self.tokenizer.get_vocab().items()
                if len(token.removeprefix(prefix)) <= 12 or token == unknown
            },
            unk_token=unknown,
            continuing_subword_prefix=prefix,
            max_input_chars_per_word=options["max_chars_per_word"],
        )


class TidiesBeforeColonsAndBrackets(Port):
    labels = ("0203.cleanup",)
    features = ("decode",)

    def decode(self, **request: Any) -> list[str]:
        return [regex.sub(r" ([:;)%])", r"\1", text) for text in super().decode(**request)]


class KeepsTheFirstModelsCasing(Port):
    """The options are read once, into a static field."""

    labels = ("state",)
    casing: dict[str, bool] | None = None

    def load(self, **request: Any) -> None:
        options = request["options"]
        self.casing = self.casing or {key: options[key] for key in ("lowercase", "strip_accents")}
        super().load(**request | {"options": options | self.casing})

"""Adapters that give no wrong ids, and do less than they seem to."""

import re

from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter


class DeclinesStock(TokenizersAdapter):
    def hello(self):
        return super().hello() | {"formats": ["vocab_merges"]}

    def load(self, *, model, **request):
        if model == "gpt2":
            raise NotImplementedError("too large")
        super().load(model=model, **request)


class NeverDecodes(TokenizersAdapter):
    def hello(self):
        return super().hello() | {"formats": ["vocab_merges"]}

    def decode(self, **request):
        raise NotImplementedError("later")


class DecodesBertAlone(NeverDecodes):
    def hello(self):
        return super().hello() | {"formats": ["vocab_merges", "vocab_txt"]}


class TakesGpt2Alone(TokenizersAdapter):
    def load(self, *, model, **request):
        if model != "gpt2":
            raise NotImplementedError("GPT-2 is built in")
        super().load(model=model, **request)


class DropsVowels(TokenizersAdapter):
    def encode(self, *, texts, **request):
        texts = [re.sub(r"<\|\w+\|>|[aeiou]", lambda m: m[0][1:] and m[0], one) for one in texts]
        return super().encode(texts=texts, **request)


class SpellsAddedTokens(TokenizersAdapter):
    def encode(self, **request):
        return super().encode(**request | {"literal_special_tokens": True})


class DropsVowelsAndSpellsAddedTokens(DropsVowels, SpellsAddedTokens):
    pass


class DecodesInCapitals(TokenizersAdapter):
    def decode(self, **request):
        return [text.upper() for text in super().decode(**request)]

    def stream(self, **request):
        return [[chunk.upper() for chunk in chunks] for chunks in super().stream(**request)]


class DropsAccentsAndLiteralText(TokenizersAdapter):
    def encode(self, *, texts, **request):
        lost = "a" if request.get("literal_special_tokens") else "\u00e9"
        return super().encode(texts=[text.replace(lost, "") for text in texts], **request)

"""Adapters that give no wrong ids, and do less than they seem to."""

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

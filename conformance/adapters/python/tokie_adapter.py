"""tokie. Its offsets are into the normalized text, so they are not declared."""

from importlib.metadata import version

from tokie import Tokenizer, TokieError
from word_level import decline_word_level


class Adapter:
    def hello(self):
        return {
            "name": "tokie",
            "version": version("tokie"),
            "formats": ["tokenizer_json"],
            "features": ["added_tokens", "special_tokens", "pairs", "type_ids", "attention_mask"],
        }

    def load(self, *, model, format, path, options):
        try:
            self.tokenizer = Tokenizer.from_json(path)
        except TokieError:
            decline_word_level(path)
            raise

    def encode(self, *, texts, add_special_tokens, pairs=None, want=()):
        if pairs is None:
            results = [self.tokenizer.encode(text, add_special_tokens) for text in texts]
        else:
            both = zip(texts, pairs, strict=True)
            results = [self.tokenizer.encode_pair(*two, add_special_tokens) for two in both]
        return {key: [getattr(result, key) for result in results] for key in ["ids", *want]}

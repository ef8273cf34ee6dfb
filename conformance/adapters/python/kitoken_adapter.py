"""kitoken, which converts a tokenizer.json or a .model to its own form."""

from importlib.metadata import version

from kitoken import Kitoken


class Adapter:
    def hello(self):
        return {
            "name": "kitoken",
            "version": version("kitoken"),
            "formats": ["tokenizer_json", "sentencepiece"],
            "features": ["added_tokens"],
        }

    def load(self, *, model, format, path, options):
        # A .model's markers are ordinary text.
        self.match_specials = format == "tokenizer_json"
        read = (
            Kitoken.from_tokenizers_file if self.match_specials else Kitoken.from_sentencepiece_file
        )
        self.tokenizer = read(path)

    def encode(self, *, texts, add_special_tokens):
        return [self.tokenizer.encode(text, self.match_specials) for text in texts]

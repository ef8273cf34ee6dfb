"""kitoken, which converts a tokenizer.json or a .model to its own form."""

from importlib.metadata import version

from kitoken import Kitoken
from word_level import decline_word_level

# How it says that it lacks a component, or needs the unknown token to be an added one.
NOT_OFFERED = ("unknown variant", "unsupported configuration", "not found in specials")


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
        try:
            self.tokenizer = read(path)
        except ValueError as error:
            if any(sign in str(error) for sign in NOT_OFFERED):
                raise NotImplementedError(str(error)) from None
            decline_word_level(path)
            raise

    def encode(self, *, texts, add_special_tokens):
        return [self.tokenizer.encode(text, self.match_specials) for text in texts]

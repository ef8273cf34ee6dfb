"""flash-tokenizer. Its `encode` always adds [CLS] and [SEP], so this calls `tokenize`."""

from importlib.metadata import version

from flash_tokenizer import BertTokenizerFlash

NO_LIMIT = -1


class Adapter:
    def hello(self):
        name = "flash-tokenizer"
        return {"name": name, "version": version(name), "formats": ["vocab_txt"], "features": []}

    def load(self, *, model, format, path, options):
        fixed = {
            "basic_tokenization": True,
            "strip_accents": options["lowercase"],
            "unk_token": "[UNK]",
            "continuation_prefix": "##",
            "max_chars_per_word": 100,
        }
        for name, value in fixed.items():
            if options[name] != value:
                raise NotImplementedError(f"{name} cannot be set")
        self.tokenizer = BertTokenizerFlash(
            path,
            do_lower_case=options["lowercase"],
            tokenize_chinese_chars=options["handle_chinese_chars"],
            model_max_length=NO_LIMIT,
            original=True,  # The package's one table from tokens to ids.
        )

    def encode(self, *, texts, add_special_tokens):
        vocabulary = self.tokenizer.original_tokenizer.vocab
        return [[vocabulary[token] for token in self.tokenizer.tokenize(text)] for text in texts]

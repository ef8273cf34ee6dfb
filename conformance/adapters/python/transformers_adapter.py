"""The pure Python BertTokenizer and GPT2Tokenizer of transformers 4."""

from importlib.metadata import version

from transformers import AddedToken, BertTokenizer, GPT2Tokenizer


class Adapter:
    def hello(self):
        return {
            "name": "transformers",
            "version": version("transformers"),
            "formats": ["vocab_txt", "vocab_merges"],
            "features": ["added_tokens"],
        }

    def load(self, *, model, format, path, options):
        self.tokenizer = (bert if format == "vocab_txt" else gpt2)(path, options)
        for entry in options["added_tokens"]:
            flags = {key: value for key, value in entry.items() if key != "id"}
            self.tokenizer.add_tokens(AddedToken(**flags), special_tokens=entry["special"])

    def encode(self, *, texts, add_special_tokens):
        tokenizer = self.tokenizer
        return [tokenizer.convert_tokens_to_ids(tokenizer.tokenize(text)) for text in texts]


def bert(path, options):
    if not options["basic_tokenization"]:
        raise NotImplementedError("without basic tokenization it splits on whitespace alone")
    if options["continuation_prefix"] != "##":
        raise NotImplementedError("continuation_prefix cannot be set")
    tokenizer = BertTokenizer(
        path,
        do_lower_case=options["lowercase"],
        strip_accents=options["strip_accents"],
        tokenize_chinese_chars=options["handle_chinese_chars"],
        unk_token=options["unk_token"],
        **dict.fromkeys(["sep_token", "pad_token", "cls_token", "mask_token"]),
    )
    tokenizer.wordpiece_tokenizer.max_input_chars_per_word = options["max_chars_per_word"]
    return tokenizer


def gpt2(path, options):
    tokenizer = GPT2Tokenizer(
        path,
        options["merges_path"],
        add_prefix_space=options["add_prefix_space"],
        **dict.fromkeys(["unk_token", "bos_token", "eos_token"]),
    )
    # Its default, for a symbol that the vocabulary lacks. Set late, it adds no token.
    tokenizer.unk_token = "<|endoftext|>"
    return tokenizer

"""tiktoken, with its own GPT-2 pattern and its own reader of vocab.json and merges.txt."""

import os
from importlib.metadata import version

from tiktoken import Encoding
from tiktoken.load import data_gym_to_mergeable_bpe_ranks
from tiktoken_ext.openai_public import r50k_pat_str

# Its cache goes by path, and would serve an old file.
os.environ["TIKTOKEN_CACHE_DIR"] = ""


class Adapter:
    def hello(self):
        return {
            "name": "tiktoken",
            "version": version("tiktoken"),
            "formats": ["vocab_merges"],
            "features": ["added_tokens", "decode"],
        }

    def load(self, *, model, format, path, options):
        added = options["added_tokens"]
        if options["add_prefix_space"]:
            raise NotImplementedError("add_prefix_space cannot be set")
        if any(token.get(flag) for token in added for flag in ("lstrip", "rstrip", "single_word")):
            raise NotImplementedError("special tokens have no flags")
        if len({token["normalized"] for token in added}) > 1:
            raise NotImplementedError("special tokens are all matched in one pass")
        try:
            ranks = data_gym_to_mergeable_bpe_ranks(options["merges_path"], path)
        except (AssertionError, KeyError):
            raise NotImplementedError("ids must be the 256 bytes, then the merges") from None
        special = {token["content"]: token["id"] for token in added}
        self.encoding = Encoding(
            model, pat_str=r50k_pat_str, mergeable_ranks=ranks, special_tokens=special
        )

    def encode(self, *, texts, add_special_tokens):
        return [self.encoding.encode(text, allowed_special="all") for text in texts]

    def decode(self, *, ids, skip_special_tokens):
        if skip_special_tokens:
            raise NotImplementedError("special tokens cannot be skipped")
        return [self.encoding.decode(one) for one in ids]

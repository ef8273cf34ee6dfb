"""OpenAI's `tiktoken`, in any version. It reads the given file, and never the network."""

from __future__ import annotations

import os
from importlib import metadata
from typing import Any

import tiktoken
from tiktoken.load import load_tiktoken_bpe

# Its cache goes by path, and would serve an old file.
os.environ["TIKTOKEN_CACHE_DIR"] = ""


class TiktokenAdapter:
    def hello(self) -> dict[str, Any]:
        return {
            "name": "tiktoken",
            "version": metadata.version("tiktoken"),
            "formats": ["tiktoken"],
            "features": ["added_tokens", "decode", "literal_special_tokens"],
        }

    def load(self, *, model: str, format: str, path: str, options: dict[str, Any]) -> None:
        self.encoding = tiktoken.Encoding(
            model,
            pat_str=options["pattern"],
            mergeable_ranks=load_tiktoken_bpe(path),
            special_tokens={entry["content"]: entry["id"] for entry in options["added_tokens"]},
        )

    def encode(
        self, *, texts: list[str], add_special_tokens: bool, literal_special_tokens: bool = False
    ) -> list[list[int]]:
        if literal_special_tokens:
            return list(map(self.encoding.encode_ordinary, texts))
        return [self.encoding.encode(text, allowed_special="all") for text in texts]

    def decode(self, *, ids: list[list[int]], skip_special_tokens: bool) -> list[str]:
        if skip_special_tokens:
            raise NotImplementedError("tiktoken cannot skip special tokens")
        return [self.encoding.decode(one) for one in ids]

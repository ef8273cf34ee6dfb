"""`AutoTokenizer` of `transformers` 4 or 5, on a model's folder. This file stands alone."""

from __future__ import annotations

import os
from typing import Any

# The runner decides how many cores are used, and a run never needs the network.
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
os.environ["HF_HUB_OFFLINE"] = "1"

import transformers


class TransformersAdapter:
    def hello(self) -> dict[str, Any]:
        return {
            "name": "transformers",
            "version": transformers.__version__,
            "formats": ["model_folder"],
            "features": [
                "added_tokens",
                "special_tokens",
                "literal_special_tokens",
                "pairs",
                "decode",
            ],
        }

    def load(self, *, model: str, format: str, path: str, options: dict[str, Any]) -> None:
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(
            path, local_files_only=True, trust_remote_code=False
        )

    def encode(
        self,
        *,
        texts: list[str],
        add_special_tokens: bool,
        pairs: list[str] | None = None,
        literal_special_tokens: bool = False,
    ) -> list[list[int]]:
        # Unless it is asked for, the folder's own setting holds.
        literal = {"split_special_tokens": True} if literal_special_tokens else {}
        encoded = self.tokenizer(
            texts, pairs, add_special_tokens=add_special_tokens, verbose=False, **literal
        )
        return list(encoded["input_ids"])

    def decode(self, *, ids: list[list[int]], skip_special_tokens: bool) -> list[str]:
        """Cleaning up spaces is a step after the decoder, which a folder may ask for."""
        return [
            self.tokenizer.decode(
                one, skip_special_tokens=skip_special_tokens, clean_up_tokenization_spaces=False
            )
            for one in ids
        ]

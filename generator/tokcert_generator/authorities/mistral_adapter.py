"""Mistral's `mistral-common`, on a tekken.json."""

from __future__ import annotations

from importlib import metadata
from typing import Any

from mistral_common.tokens.tokenizers.base import SpecialTokenPolicy
from mistral_common.tokens.tokenizers.tekken import Tekkenizer


class MistralAdapter:
    def hello(self) -> dict[str, Any]:
        return {
            "name": "mistral-common",
            "version": metadata.version("mistral-common"),
            "formats": ["tekken"],
            "features": ["decode", "bos_eos", "literal_special_tokens"],
        }

    def load(self, *, model: str, format: str, path: str, options: dict[str, Any]) -> None:
        self.tokenizer = Tekkenizer.from_file(path)

    def encode(
        self, *, texts: list[str], add_special_tokens: bool, literal_special_tokens: bool = False
    ) -> list[list[int]]:
        """The spelling of a special token is ordinary text here, asked for or not."""
        return [self.tokenizer.encode(text, bos=add_special_tokens, eos=False) for text in texts]

    def decode(self, *, ids: list[list[int]], skip_special_tokens: bool) -> list[str]:
        policy = SpecialTokenPolicy.IGNORE if skip_special_tokens else SpecialTokenPolicy.KEEP
        return [self.tokenizer.decode(one, special_token_policy=policy) for one in ids]

"""Ports with bugs. They import no more than the passing adapter, so they start as quickly."""

from typing import Any

from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter


class WrongAdapter(TokenizersAdapter):
    def encode(self, **request: Any) -> dict[str, Any]:
        return {"ids": [[0, *ids[1:]] for ids in super().encode(**request)["ids"]]}


class AdapterWithOneBug(TokenizersAdapter):
    def encode(self, *, texts: list[str], **request: Any) -> dict[str, Any]:
        return super().encode(texts=[text.replace("ø", "o") for text in texts], **request)

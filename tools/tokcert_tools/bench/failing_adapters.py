"""Ports with bugs. They import no more than the passing adapter, so they start as quickly."""

from typing import Any

from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter


class WrongAdapter(TokenizersAdapter):
    def encode(self, **request: Any) -> dict[str, Any]:
        rows = super().encode(**request)["ids"]
        for ids in rows:
            ids[:1] = [0]  # In place: a copy would make the port itself slower.
        return {"ids": rows}


class AdapterWithOneBug(TokenizersAdapter):
    def encode(self, *, texts: list[str], **request: Any) -> dict[str, Any]:
        return super().encode(texts=[text.replace("ø", "o") for text in texts], **request)

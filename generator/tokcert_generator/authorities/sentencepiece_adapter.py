"""Google's `sentencepiece`, in any version."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import sentencepiece


class SentencePieceAdapter:
    def hello(self) -> dict[str, Any]:
        return {
            "name": "sentencepiece",
            "version": sentencepiece.__version__,
            "formats": ["sentencepiece"],
            "features": ["tokens", "decode", "normalize", "bos_eos", "literal_special_tokens"],
        }

    def load(self, *, model: str, format: str, path: str, options: dict[str, Any]) -> None:
        self.processor = sentencepiece.SentencePieceProcessor()
        self.processor.LoadFromSerializedProto(Path(path).read_bytes())

    def encode(
        self,
        *,
        texts: list[str],
        add_special_tokens: bool,
        want: list[str] | None = None,
        literal_special_tokens: bool = False,
    ) -> dict[str, Any]:
        """The spelling of a control piece is ordinary text here, asked for or not."""
        add_bos = add_special_tokens and self.processor.bos_id() >= 0
        ids = self.processor.encode(texts, add_bos=add_bos, num_threads=1)
        if want:
            return {"ids": ids, "tokens": [list(map(self.processor.id_to_piece, i)) for i in ids]}
        return {"ids": ids}

    def decode(self, *, ids: list[list[int]], skip_special_tokens: bool) -> list[str]:
        return [self.processor.decode(one) if one else "" for one in ids]

    def normalize(self, *, texts: list[str]) -> list[str]:
        return [self.processor.normalize(text) for text in texts]

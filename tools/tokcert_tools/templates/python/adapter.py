"""A tokcert adapter. tokcert imports this class, and speaks the protocol for it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

# ---- YOUR TOKENIZER: change this part only ----
NAME, VERSION = "my-tokenizer", "0.1.0"
FORMATS = ["vocab_txt"]  # or vocab_merges, sentencepiece, tokenizer_json, tiktoken


def load(format: str, path: str, options: dict[str, Any]) -> Callable[[str], list[int]]:
    """Return a function from a text to its ids, with no [CLS], <s> or the like added.

    Raise NotImplementedError for a model or an option that your library does not offer.
    This stand-in looks up whole words, so it runs, and fails.
    """
    if not options["basic_tokenization"]:
        raise NotImplementedError("basic_tokenization cannot be turned off")
    lines = Path(path).read_text(encoding="utf-8").split("\n")
    ids = {token: number for number, token in enumerate(lines)}
    unknown = ids[options["unk_token"]]
    return lambda text: [ids.get(word, unknown) for word in text.split(" ") if word]


# ---- end of your part ----


class Adapter:
    def hello(self) -> dict[str, Any]:
        return {"name": NAME, "version": VERSION, "formats": FORMATS, "features": []}

    def load(self, *, model: str, format: str, path: str, options: dict[str, Any]) -> None:
        self.encode_one = load(format, path, options)

    def encode(self, *, texts: list[str], add_special_tokens: bool) -> list[list[int]]:
        return [self.encode_one(text) for text in texts]

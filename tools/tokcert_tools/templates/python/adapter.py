"""A tokcert adapter. tokcert imports this class, and speaks the protocol for it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

# ---- YOUR TOKENIZER: change this part only ----
NAME, VERSION = "my-tokenizer", "0.1.0"
# Or vocab_merges, sentencepiece, tokenizer_json, tiktoken, tekken, gguf, model_folder.
FORMATS = ["vocab_txt"]
# Such as "decode", "stream" or "literal_special_tokens": see docs/write-an-adapter.md.
FEATURES: list[str] = []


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


def answer_feature(op: str, request: dict[str, Any]) -> dict[str, Any]:
    """Answer a request that only a declared feature brings: `decode`, `stream`, or an `encode`
    with a flag, pairs or `want`. Return the reply's keys, as spec/protocol.md has them.
    """
    raise ValueError(f"{op} is not written yet")


# ---- end of your part ----


class Adapter:
    def hello(self) -> dict[str, Any]:
        return {"name": NAME, "version": VERSION, "formats": FORMATS, "features": FEATURES}

    def load(self, *, model: str, format: str, path: str, options: dict[str, Any]) -> None:
        self.encode_one = load(format, path, options)

    def encode(self, *, texts: list[str], **more: Any) -> dict[str, Any]:
        if any(more.values()):
            return answer_feature("encode", {"texts": texts, **more})
        return {"ids": [self.encode_one(text) for text in texts]}

    def __getattr__(self, op: str) -> Callable[..., dict[str, Any]]:
        """Every other operation."""
        return lambda **request: answer_feature(op, request)

"""The published rank files, with what they do not hold: a split pattern and special tokens."""

from collections.abc import Mapping
from typing import NamedTuple

_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_BEFORE_WORD = r"[^\r\n\p{L}\p{N}]?"
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_WHITESPACE = r"\s*[\r\n]+|\s+(?!\S)|\s+"


def _plain_words(digits: str) -> str:
    others = r" ?[^\s\p{L}\p{N}]+[\r\n]*"
    return "|".join([_CONTRACTION, _BEFORE_WORD + r"\p{L}+", digits, others, _WHITESPACE])


def _cased_words(ending: str, digits: str) -> str:
    words = [f"{_UPPER}*{_LOWER}+", f"{_UPPER}+{_LOWER}*"]
    others = r" ?[^\s\p{L}\p{N}]+[\r\n/]*"
    return "|".join(
        [*(_BEFORE_WORD + word + ending for word in words), digits, others, _WHITESPACE]
    )


_R50K = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s"
_O200K = _cased_words(f"{_CONTRACTION}?", r"\p{N}{1,3}")

PATTERNS = {
    "r50k_base": _R50K,
    "p50k_base": _R50K,
    "cl100k_base": r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
    "o200k_base": _O200K,
    "llama3": _plain_words(r"\p{N}{1,3}"),
    "llama4": _O200K,
    "qwen": _plain_words(r"\p{N}"),
    "tekken": _cased_words("", r"\p{N}"),
}


class Published(NamedTuple):
    name: str
    """Its key in PATTERNS."""
    special_ids: Mapping[str, int]
    """By the name between `<|` and `|>`. Of Llama's, only those that every release has."""

    @property
    def encoding(self) -> str | None:
        """tiktoken's own name for it."""
        return self.name if self.name.endswith("_base") else None


BY_SHA256 = {
    "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930": Published(
        "r50k_base", {"endoftext": 50256}
    ),
    "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069": Published(
        "p50k_base", {"endoftext": 50256}
    ),
    "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7": Published(
        "cl100k_base",
        {"endoftext": 100257, "fim_prefix": 100258, "fim_middle": 100259}
        | {"fim_suffix": 100260, "endofprompt": 100276},
    ),
    "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d": Published(
        "o200k_base", {"endoftext": 199999, "endofprompt": 200018}
    ),
    "82e9d31979e92ab929cd544440f129d9ecd797b69e327f80f17e1c50d5551b55": Published(
        "llama3",
        {"begin_of_text": 128000, "end_of_text": 128001, "start_header_id": 128006}
        | {"end_header_id": 128007, "eot_id": 128009},
    ),
    "d0bdbaf59b0762c8c807617e2d8ea51420eb1b1de266df2495be755c8e0ed6ed": Published(
        "llama4",
        {"begin_of_text": 200000, "end_of_text": 200001, "header_start": 200005}
        | {"header_end": 200006, "eom": 200007, "eot": 200008},
    ),
    "b2b1b8dfb5cc5f024bafc373121c6aba3f66f9a5a0269e243470a1de16a33186": Published(
        "qwen", {"endoftext": 151643, "im_start": 151644, "im_end": 151645}
    ),
}

"""The tokenize routes of the servers that `--url` knows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Route:
    name: str
    format: str
    """Of the file that such a server reads."""
    features: Sequence[str]
    body: Callable[[str, bool, bool], dict[str, Any]]
    """From the text, `add_special_tokens` and `literal_special_tokens`."""
    ids: Callable[[Any], Any]
    """From the reply."""
    takes_empty_text: bool = True
    settings: str | None = None
    """The route that shows its `bos_token`, `eos_token` and `chat_template`."""


ROUTES = (
    Route(
        name="llama-server",
        format="gguf",
        features=("added_tokens", "bos_eos", "literal_special_tokens"),
        body=lambda text, add, literal: {
            "content": text,
            "add_special": add,
            "parse_special": not literal,
        },
        ids=lambda reply: reply["tokens"],
        settings="props",
    ),
    Route(
        name="vLLM",
        format="tokenizer_json",
        features=("added_tokens", "special_tokens"),
        body=lambda text, add, literal: {"prompt": text, "add_special_tokens": add},
        ids=lambda reply: reply["tokens"],
    ),
    Route(
        name="text-embeddings-inference",
        format="tokenizer_json",
        features=("added_tokens", "special_tokens"),
        body=lambda text, add, literal: {"inputs": text, "add_special_tokens": add},
        ids=lambda reply: [token["id"] for token in reply[0]],
        takes_empty_text=False,
    ),
)

"""What the runner knows of a file format."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tokcert.formats.vocabulary import Vocabulary

Options = Mapping[str, Any]
"""A `load` request's."""

DECODING = ("decode", "stream", "stream_prompt")
ADDED_TOKENS = ("added_tokens", "literal_special_tokens")
ALIGNMENT = ("tokens", "offsets", "word_ids")


@dataclass(frozen=True)
class Format:
    name: str
    file_names: Sequence[str]
    """As they are usually called. The first is the request's `path`."""
    features: frozenset[str]
    """Those that a case may use on it."""
    read_vocabulary: Callable[[bytes, Options], Vocabulary] | None
    """From the first file. None for a format that only conversions have: the original's is used."""
    options: Options = field(default_factory=dict)
    """What its files do not say, with the defaults."""
    path_options: Sequence[str] = ()
    """The options that hold the paths of its other files."""
    special_tokens_feature: str = "special_tokens"
    """What an adapter declares to be sent `add_special_tokens` on it."""
    unset_parameters: Sequence[str] = ()
    """A request's parameters that are never set on it, though they take no feature."""
    kind_of_file: str = ""
    """For a format whose files go by many names."""
    folder_of: "Format | None" = None
    """The request's `path` is the folder of a file in that format, and not the file."""

    @property
    def title(self) -> str:
        return self.kind_of_file or self.file_names[0]

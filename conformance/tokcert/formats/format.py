"""What the runner knows of a file format."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tokcert.formats.vocabulary import Vocabulary

Options = Mapping[str, Any]
"""A `load` request's."""


@dataclass(frozen=True)
class Format:
    name: str
    file_names: Sequence[str]
    """As they are usually called. The first is the request's `path`."""
    features: frozenset[str]
    """Those that a case may use on it."""
    read_vocabulary: Callable[[bytes, Options], Vocabulary]
    """From the first file."""
    options: Options = field(default_factory=dict)
    """What its files do not say, with the defaults."""
    path_options: Sequence[str] = ()
    """The options that hold the paths of its other files."""
    unset_flags: Sequence[str] = ()
    """A request's flags that are never true on it, though they take no feature."""

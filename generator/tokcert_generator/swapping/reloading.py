"""Loading one model again and again under swapped steps, without parsing it each time."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tokcert.suite.model import Model
from tokcert_generator.authorities.loaded import LoadedModel, Refusal
from tokcert_generator.swapping.footprint import Footprint
from tokcert_generator.swapping.steps import Swaps, step, swapped
from tokcert_reference.models.viterbi import Viterbi

# Within one load, each gives the same result every time.
_SLOW_STEPS = (
    "formats.json_values.parse",
    "formats.json_models.model",
    "formats.vocab_merges.read_vocab",
    "formats.vocab_merges.read_merges",
    "formats.vocab_txt.load_vocab_txt",
    "models.bpe.Bpe",
    "models.wordpiece.WordPiece",
    "sentencepiece.model_file.load_sentencepiece",
    "sentencepiece.pieces.Pieces",
    "sentencepiece.unigram.Unigram",
)
# Dense tables are slow to build, and pay only on far more text than these loads get.
_SPARSE: dict[str, Any] = {"text.alignment.dense": dict}


class Reloader:
    def __init__(self, model: Model, folder: Path) -> None:
        self._model, self._folder = model, folder
        self._results: dict[str, tuple[Any, Footprint]] = {}
        self.footprint = Footprint()
        """Of loading."""
        keepers = {name: self._keeper(name, step(name)) for name in _SLOW_STEPS}
        with swapped(keepers | _SPARSE), suppress(Refusal), self.footprint.recording():
            LoadedModel("reference", model, folder)

    def load(self, swaps: Swaps) -> LoadedModel:
        """Call this while `swaps` are in force, and use the result while they still are."""
        with self.shortcuts(swaps):
            return LoadedModel("reference", self._model, self._folder)

    def is_quick(self, swaps: Swaps) -> bool:
        """Whether `load` can repeat every slow step."""
        return not any(used.uses(name) for _, used in self._results.values() for name in swaps)

    @contextmanager
    def shortcuts(self, swaps: Swaps) -> Iterator[None]:
        """A slow step repeats its result if no swapped step had a part in the load up to it."""
        repeaters = {
            name: _repeater(result)
            for name, (result, footprint) in self._results.items()
            if not any(map(footprint.uses, swaps))
        }
        with swapped(repeaters | _SPARSE):
            yield

    def _keeper(self, name: str, slow_step: Callable[..., Any]) -> Callable[..., Any]:
        def keep(*arguments: Any, **keywords: Any) -> Any:
            result = slow_step(*arguments, **keywords)
            self._results[name] = _copy_of(result), Footprint(set(self.footprint.ran))
            return result

        return keep


def _repeater(result: Any) -> Callable[..., Any]:
    return lambda *arguments, **keywords: _copy_of(result)


def _copy_of(result: Any) -> Any:
    """What an object works out later under one swap must not be there for the next."""
    duplicate = copy.copy(result)
    for name, part in getattr(result, "__dict__", {}).items():
        if isinstance(part, Viterbi):
            vars(duplicate)[name] = copy.copy(part)
    return duplicate

"""Loading one model again and again under swapped steps, without parsing it each time."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tokcert.model import Model
from tokcert_generator.footprint import Footprint
from tokcert_generator.loaded import Loaded, Refusal
from tokcert_generator.steps import Swaps, step, swapped
from tokcert_reference.viterbi import Viterbi

_SLOW_STEPS = (
    "formats.json_values.parse",
    "formats.json_models.model",
    "formats.vocab_merges.read_vocab",
    "formats.vocab_merges.read_merges",
    "models.bpe.Bpe",
    "sentencepiece.model_file.load_sentencepiece",
    "sentencepiece.pieces.Pieces",
    "sentencepiece.unigram.Unigram",
)


class Reloader:
    def __init__(self, model: Model, folder: Path) -> None:
        self._model, self._folder = model, folder
        self._results: dict[str, list[tuple[Any, Footprint]]] = {name: [] for name in _SLOW_STEPS}
        self.footprint = Footprint()
        """Of loading."""
        keepers = {name: self._keeper(name, step(name)) for name in _SLOW_STEPS}
        with swapped(keepers), suppress(Refusal), self.footprint.recording():
            Loaded("reference", model, folder)

    def load(self, swaps: Swaps) -> Loaded:
        """Call this while `swaps` are in force, and use the result while they still are."""
        # Dense tables cost 50 MB a load for BERT, and pay only on far more text than these get.
        with self.shortcuts(swaps), swapped({"alignment.dense": dict}):
            return Loaded("reference", self._model, self._folder)

    def is_quick(self, swaps: Swaps) -> bool:
        """Whether `load` can repeat every slow step."""
        footprints = (footprint for calls in self._results.values() for _, footprint in calls)
        return not any(footprint.mentions(name) for footprint in footprints for name in swaps)

    @contextmanager
    def shortcuts(self, swaps: Swaps) -> Iterator[None]:
        """A slow step repeats its result if no swapped step had a part in the load up to it."""
        repeaters = {
            name: _repeater(calls[0][0])
            for name, calls in self._results.items()
            if len(calls) == 1 and not any(map(calls[0][1].mentions, swaps))
        }
        with swapped(repeaters):
            yield

    def _keeper(self, name: str, slow_step: Callable[..., Any]) -> Callable[..., Any]:
        def keep(*arguments: Any, **keywords: Any) -> Any:
            result = slow_step(*arguments, **keywords)
            self._results[name].append((_copy_of(result), Footprint(set(self.footprint.ran))))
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

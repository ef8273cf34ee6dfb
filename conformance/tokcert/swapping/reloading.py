"""Loading one model again and again under swapped steps, without parsing it each time."""

import copy
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tokcert.suite.loaded import LoadedModel, Refusal
from tokcert.suite.model import Model
from tokcert.swapping.footprint import Footprint
from tokcert.swapping.steps import Swaps, step, swapped
from tokcert.swapping.time_limit import TIMED_REFERENCE
from tokcert_reference.models.bpe import Bpe

# Within one load, each gives the same result every time.
_SLOW_STEPS = (
    "formats.gguf.merges",
    "formats.gguf.vocabulary",
    "formats.gguf.pieces",
    "formats.gguf_file.read_metadata",
    "formats.json_values.parse",
    "formats.json_models.model",
    "formats.rank_file.read_ranks",
    "formats.tekken.entries_in_use",
    "formats.tekken.read_ranks",
    "formats.vocab_merges.read_vocab",
    "formats.vocab_merges.read_merges",
    "formats.vocab_txt.load_vocab_txt",
    "models.bpe.Bpe",
    "models.wordpiece.WordPiece",
    "sentencepiece.model_file.load_sentencepiece",
    "sentencepiece.pieces.Pieces",
    "sentencepiece.unigram.Unigram",
)

_OF_THE_MODEL = ("model", "cached_ids")


class Reloader:
    def __init__(self, model: Model, folder: Path) -> None:
        self._model, self._folder = model, folder
        self._results: dict[str, tuple[Any, Footprint]] = {}
        self._first: LoadedModel | None = None
        self.footprint = Footprint()
        """The steps that loading the model runs."""
        recorders = {name: self._recorder(name, step(name)) for name in _SLOW_STEPS}
        with swapped(recorders), suppress(Refusal), self.footprint.recording():
            self._first = LoadedModel(TIMED_REFERENCE, model, folder)

    def load(self, swaps: Swaps) -> LoadedModel:
        """Call this while `swaps` are in force, and use the result while they still are."""
        with self.shortcuts(swaps):
            return LoadedModel(TIMED_REFERENCE, self._model, self._folder)

    def load_around_the_same_model(self) -> LoadedModel:
        """For swaps that change only which words the model gets. No word is encoded twice."""
        loaded = self.load({})
        first = self._first.adapter.tokenizer if self._first else None
        for name in _OF_THE_MODEL:
            if hasattr(first, name):
                setattr(loaded.adapter.tokenizer, name, getattr(first, name))
        return loaded

    @property
    def bpe(self) -> Bpe | None:
        """The model as the reference loaded it, if it is BPE by a list of merges."""
        return self._results["models.bpe.Bpe"][0] if "models.bpe.Bpe" in self._results else None

    @property
    def has_user_defined_pieces(self) -> bool:
        pieces = self._results.get("sentencepiece.pieces.Pieces")
        return bool(pieces and pieces[0].user_defined)

    def is_quick(self, swaps: Iterable[str]) -> bool:
        """Whether `load` can reuse the result of every slow step."""
        return not any(used.uses(name) for _, used in self._results.values() for name in swaps)

    @contextmanager
    def shortcuts(self, swaps: Swaps) -> Iterator[None]:
        """Reuse a slow step's result, unless a swapped step ran before it or as part of it."""
        replayers = {
            name: _replayer(result)
            for name, (result, footprint) in self._results.items()
            if not any(map(footprint.uses, swaps))
        }
        with swapped(replayers):
            yield

    def _recorder(self, name: str, slow_step: Callable[..., Any]) -> Callable[..., Any]:
        def record(*arguments: Any, **keywords: Any) -> Any:
            result = slow_step(*arguments, **keywords)
            self._results[name] = copy.copy(result), Footprint(set(self.footprint.ran))
            return result

        return record


def _replayer(result: Any) -> Callable[..., Any]:
    # A copy, so that what the object caches under one swap is not there for the next.
    return lambda *arguments, **keywords: copy.copy(result)

"""The reference's speed beside upstream's, each on one thread."""

import gc
import time
from collections.abc import Iterator
from pydoc_data.topics import topics
from statistics import median
from typing import NamedTuple

from tokcert.storage.bundled import bundled
from tokcert.suite.model import Model
from tokcert.suite.suite import Suite
from tokcert_generator.authorities.authority import authority_of
from tokcert_generator.authorities.loaded import LoadedModel
from tokcert_generator.spec.adrs import read_adrs
from tokcert_tools.bench.runner import Row

_TARGETS = {
    "bert-base-uncased@vocab_txt": ("WordPiece", "≥ 1"),
    "gpt2@vocab_merges": ("Byte-level BPE", "≥ 1"),
    "xlm-roberta-base@sentencepiece": ("Unigram", "≥ 0.05"),
}
_ROUNDS = 9
_LONG_ROUNDS = 3
_LONGEST_SENTENCE = 1000
_MEGABYTE = 1_000_000


class Seconds(NamedTuple):
    cold: float
    """Just after loading."""
    warm: float
    """For the same texts again, when every word is cached."""


def rows() -> Iterator[Row]:
    suite = Suite()
    for key, (name, target) in _TARGETS.items():
        model = suite.models[key]
        samples = {
            "Python's help": _help_topics(),
            "the ADRs": _adr_paragraphs(),
            "many languages": _sentences(suite, model),
        }
        for sample, texts in samples.items():
            speed, new_words = _speed(model, suite, texts)
            size = len("".join(texts).encode()) / 1000
            work = f"{name} on {sample}, {size:.0f} KB; {new_words:.0%} of the time on new words"
            yield work, f"`{authority_of(model.format).package}`", f"{speed:.2g}", target
    for key, (name, _) in _TARGETS.items():
        growth = _growth(suite.models[key], suite)
        yield f"{name}: time for 1 MB with no space", "a tenth of it", f"{growth:.1f}", "near 10"


def _speed(model: Model, suite: Suite, texts: list[str]) -> tuple[float, float]:
    """The speed as a multiple of upstream's, and the share of time that a full cache saves."""
    adapters = ("reference", authority_of(model.format).package)
    rounds = [[_seconds(one, model, suite, texts) for one in adapters] for _ in range(_ROUNDS)]
    return (
        median(upstream.cold / own.cold for own, upstream in rounds),
        median(1 - own.warm / own.cold for own, _ in rounds),
    )


def _growth(model: Model, suite: Suite) -> float:
    letters = "".join(filter(str.isalpha, "".join(_adr_paragraphs())))
    text = (letters * (1 + _MEGABYTE // len(letters)))[:_MEGABYTE]
    return median(
        _seconds("reference", model, suite, [text]).cold
        / _seconds("reference", model, suite, [text[: _MEGABYTE // 10]]).cold
        for _ in range(_LONG_ROUNDS)
    )


def _help_topics() -> list[str]:
    """The one long stretch of English that every Python has. Each paragraph counts once."""
    paragraphs = (paragraph for topic in topics.values() for paragraph in topic.split("\n\n"))
    return list(dict.fromkeys(" ".join(paragraph.split()) for paragraph in paragraphs))


def _adr_paragraphs() -> list[str]:
    adrs = read_adrs(bundled("spec") / "adr")
    return [paragraph for adr in adrs for paragraph in adr.body.split("\n\n")]


def _sentences(suite: Suite, model: Model) -> list[str]:
    groups = [group for group in suite.groups(model) if group.case.startswith("prose/")]
    texts = (record.text for group in groups for record in group.inputs)
    return [text for text in dict.fromkeys(texts) if len(text) < _LONGEST_SENTENCE]


def _seconds(adapter: str, model: Model, suite: Suite, texts: list[str]) -> Seconds:
    loaded = LoadedModel(adapter, model, suite.folder)
    gc.collect()  # Or the first texts pay for a walk through the new vocabulary.
    times = []
    for _ in Seconds._fields:
        start = time.perf_counter()
        loaded.ids(texts)
        times.append(time.perf_counter() - start)
    return Seconds(*times)

"""The reference's speed beside upstream's, each on one thread."""

import time
from collections.abc import Iterator

from tokcert.data import bundled
from tokcert.model import Model
from tokcert.suite import Suite
from tokcert_generator.adrs import read_adrs
from tokcert_generator.loaded import Loaded
from tokcert_generator.upstream.pin import authority
from tokcert_tools.bench.runner import Row

_TARGETS = {
    "bert-base-uncased@vocab_txt": ("WordPiece", "≥ 1"),
    "gpt2@vocab_merges": ("byte-level BPE", "≥ 1"),
    "xlm-roberta-base@sentencepiece": ("unigram", "≥ 0.05"),
}
_REPEATS = 5
_LONGEST_SENTENCE = 1000
_MEGABYTE = 1_000_000


def rows() -> Iterator[Row]:
    suite = Suite()
    english = _documentation()
    for key, (name, target) in _TARGETS.items():
        model = suite.models[key]
        library = authority(model.format)
        for kind, texts in (("English", english), ("many languages", _sentences(suite, model))):
            own, upstream = (_seconds(one, model, suite, texts) for one in ("reference", library))
            yield (
                f"Reference {name}, {kind}: speed",
                f"`{library}`",
                f"{upstream / own:.2f}",
                target,
            )
    letters = "".join(filter(str.isalpha, "".join(english)))
    unbroken = (letters * (1 + _MEGABYTE // len(letters)))[:_MEGABYTE]
    for key, (name, _) in _TARGETS.items():
        whole, tenth = (
            _seconds("reference", suite.models[key], suite, [text], repeats=2)
            for text in (unbroken, unbroken[: _MEGABYTE // 10])
        )
        work = f"Reference {name}, 1 MB with no space, {whole:.2f} s"
        yield work, "a tenth of it", f"{whole / tenth:.1f}", "near 10"


def _documentation() -> list[str]:
    """The ADRs' paragraphs: the one long stretch of English that every install has."""
    adrs = read_adrs(bundled("spec") / "adr")
    return [paragraph for adr in adrs for paragraph in adr.body.split("\n\n")]


def _sentences(suite: Suite, model: Model) -> list[str]:
    groups = [group for group in suite.groups(model) if group.case.startswith("prose/")]
    texts = (record.get("text", "") for group in groups for record in group.inputs)
    return [text for text in dict.fromkeys(texts) if len(text) < _LONGEST_SENTENCE]


def _seconds(
    adapter: str, model: Model, suite: Suite, texts: list[str], repeats: int = _REPEATS
) -> float:
    """The best of some tries, each just after loading, so with a cold cache."""
    times = []
    for _ in range(repeats):
        loaded = Loaded(adapter, model, suite.folder)
        start = time.perf_counter()
        loaded.ids(texts)
        times.append(time.perf_counter() - start)
    return min(times)

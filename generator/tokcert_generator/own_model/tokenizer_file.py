"""One file that can encode, in terms that hold for every format."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from tokcert.formats.vocabulary import Vocabulary
from tokcert.reports.types import FileInfo
from tokcert.storage.canonical import sha256
from tokcert.storage.files import read_bytes
from tokcert.suite.loaded import LoadedModel
from tokcert.suite.model import Model, read_vocabulary
from tokcert_generator.authorities.authority import load_upstream
from tokcert_generator.own_model.facts import End, Fact, Facts, ends_added_by

Section = Literal["normalizer", "pre_tokenizer", "model", "decoder"]
SECTIONS: tuple[Section, ...] = ("normalizer", "pre_tokenizer", "model", "decoder")
Steps = Mapping[Section, Sequence[Fact[Any]]]


@dataclass
class TokenizerFile(ABC):
    paths: Sequence[Path]
    """The user's own."""
    model: Model
    folder: Path
    """Where `model` is, as upstream is to read it."""

    tokens_key = "vocab"
    kinds_key = "added_tokens"
    """Where the file says which tokens are special."""
    lists_all_special_tokens = True
    has_stages = False
    """Its encoder shows the normalized text and the pieces, as `tokenizers` does."""
    is_sentencepiece = False

    @property
    def name(self) -> str:
        return self.paths[0].name

    @property
    def family(self) -> str:
        """Files of one family describe their steps alike."""
        return self.model.format

    @cached_property
    def info(self) -> FileInfo:
        digest = sha256(read_bytes(self.paths[0]))
        return FileInfo(name=self.name, format=self.model.format, sha256=digest)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return read_vocabulary(self.model, self.folder)

    @cached_property
    def encoder(self) -> LoadedModel:
        """Raises Refusal if nothing here can run the file."""
        return load_upstream(self.model, self.folder)

    @property
    def markers(self) -> Set[int]:
        """Special tokens that this file does not seek in a text."""
        return frozenset(self.vocabulary.markers)

    @property
    def padding_ids(self) -> Set[int]:
        """Those that only fill the embeddings, and are not in its vocabulary."""
        return frozenset()

    @property
    def unmarked_ids(self) -> Set[int]:
        """Names such as [unused0], of which it does not say whether they start a word."""
        return frozenset()

    @property
    def merges(self) -> Fact[Sequence[str]] | None:
        return None

    @property
    def scores(self) -> Fact[Mapping[int, float]] | None:
        return None

    @property
    def limits(self) -> Mapping[str, Fact[Any]]:
        """Those of truncation, padding and dropout that the file could set, by that name."""
        return {}

    @property
    def stated_ids(self) -> Sequence[Fact[tuple[str, int]]]:
        """Tokens whose ids the file repeats outside its vocabulary."""
        return ()

    @property
    @abstractmethod
    def facts(self) -> Facts: ...

    @property
    @abstractmethod
    def steps(self) -> Steps: ...

    def ends_added(self) -> dict[End, list[int]]:
        """What its encoder puts around a text. Raises Refusal if that has no answer."""

        def encode(add_special_tokens: bool) -> list[int]:
            reply = self.encoder.ask("encode", texts=["a"], add_special_tokens=add_special_tokens)
            return list(reply["ids"][0])

        return ends_added_by(encode)

    def fact(self, key: str, value: Any, spelt: str = "") -> Fact[Any]:
        return Fact(self.name, key, value, spelt)

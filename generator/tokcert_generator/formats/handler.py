"""What the generator does with a format: recognise it, build it and list its steps."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from tokcert.formats.format import Format, Options
from tokcert.suite.model import Model
from tokcert_generator.formats.copies import binary_copy
from tokcert_generator.formats.settings import Settings
from tokcert_generator.formats.settings_files import FILES_BESIDE

Table = dict[str, Any]
"""A `[[model]]` table of the spec."""

_ALGORITHMS = ("WordPiece", "BPE", "Unigram", "WordLevel", "Word", "Char")
_CHOICES = ("behavior", "prepend_scheme")


class Step(NamedTuple):
    section: str
    kind: str
    switches: tuple[Any, ...] = ()
    """The settings that decide which of the step's rules hold."""


class Variant(NamedTuple):
    """A file, with no options, on which upstream gives the answers of a permitted variant."""

    name: str
    format: str
    content: bytes


class FormatHandler(ABC):
    """A method imports an upstream library itself, so that no other format needs that."""

    format: Format
    description: str
    """How a message names its files."""
    profile: str
    """The one that a user's model gets. `{}` stands for its algorithm."""
    files_beside: Sequence[str] = FILES_BESIDE
    """Globs for the files that go with a stock model or a user's, where it has them."""

    @abstractmethod
    def build(self, table: Table) -> list[bytes]:
        """The files of a model that the spec declares."""

    def convert(self, table: Table, original: Model, content: bytes) -> list[bytes]:
        """The files of a model that the spec declares as a conversion."""
        raise ValueError(f"{self.format.name} takes no `original`")

    def lost_features(self, path: Path, original: Format) -> set[str]:
        """Those for which this converted file has a setting that its original has not."""
        return set()

    def options(self, table: Table, paths: Sequence[str]) -> dict[str, Any]:
        """All the options of a declared model, whose files are at `paths`."""
        declared = table.get("options", {})
        if stray := declared.keys() - self.format.options.keys():
            raise ValueError(f"{self.format.name} has no option {min(stray)}")
        other_files = zip(self.format.path_options, paths[1:], strict=True)
        return {**dict(other_files), **self.format.options, **declared}

    @abstractmethod
    def components(self, content: bytes, options: Options) -> list[str]:
        """What can change plain ids, by tokenizer.json's names. Empty if it cannot be read."""

    def steps(self, model: Model, content: bytes) -> set[Step]:
        """Comparable between models of this format. By default, the options decide them."""
        kind, settings = "+".join(model.components), switches(model.options)
        return {
            *(Step(section, kind, settings) for section in ("normalizer", "pre_tokenizer")),
            *(Step(section, model.format) for section in ("model", "decoder")),
            *added_token_steps(model.options.get("added_tokens", [])),
        }

    def profile_of(self, model: Model) -> str:
        algorithm = next((name for name in _ALGORITHMS if name in model.components), "")
        return self.profile.format(algorithm.lower())

    def without_added_tokens(self, model: Model, folder: Path, scratch: Path) -> tuple[Model, Path]:
        """The same model with none, and its folder, which may be `scratch`."""
        return replace(model, options={**model.options, "added_tokens": []}), folder

    def merges(self, contents: Sequence[bytes]) -> list[str] | None:
        """In rank order, each as two tokens and a space. None where the files list none."""
        return None

    def variants(self, model: Model, folder: Path) -> Iterator[Variant]:
        """Those that can change the answers on a user's model."""
        return iter(())

    @property
    def hub_names(self) -> Sequence[str]:
        """The files to fetch from a Hugging Face repository."""
        return self.format.file_names

    @property
    def folder_patterns(self) -> Sequence[str]:
        """Globs for every file that it may read from a user's folder."""
        return self.hub_names

    def find_in(self, folder: Path) -> list[Path]:
        """Its files in a user's folder, or none."""
        paths = [folder / name for name in self.format.file_names]
        return paths if all(map(Path.is_file, paths)) else []

    @abstractmethod
    def recognise(self, path: Path) -> list[Path]:
        """All the model's files if this file is one of them, or none."""

    def copies(self, originals: Sequence[Path], notes: list[str]) -> list[bytes]:
        """A user's files, as upstream and the adapter are to read them."""
        return list(map(binary_copy, originals))

    def user_options(
        self, originals: Sequence[Path], copies: Sequence[bytes], settings: Settings
    ) -> dict[str, Any]:
        """A user's model's options, where they are not the defaults."""
        return {}


def added_token_steps(entries: list[dict[str, Any]]) -> Iterator[Step]:
    return (Step("added_tokens", entry["content"], switches(entry)) for entry in entries)


def switches(step: Options) -> tuple[Any, ...]:
    return tuple(
        sorted(item for item in step.items() if type(item[1]) is bool or item[0] in _CHOICES)
    )

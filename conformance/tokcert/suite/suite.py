"""A folder of oracles. Each file is read when it is needed, and checked against its digest."""

import tempfile
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from tokcert.console.errors import InputError
from tokcert.formats.vocabulary import Vocabulary
from tokcert.protocol.operations import Message
from tokcert.storage.bundled import bundled
from tokcert.storage.canonical import digest_of, dump, sha256
from tokcert.storage.files import (
    decode_text,
    inside,
    parse_json,
    read_any_bytes,
    read_bytes,
    read_json,
    refuse_failed_download,
    write_atomically,
)
from tokcert.storage.migrations import migrated_manifest
from tokcert.storage.schemas import refuse_newer, validate
from tokcert.suite.characters import Characters
from tokcert.suite.conversion import Copy
from tokcert.suite.groups import Group
from tokcert.suite.model import Model, read_vocabulary
from tokcert.suite.recipes import Recipe, read_recipe
from tokcert.suite.records import Record
from tokcert.suite.sweeps import Runs

MANIFEST, UNICODE = "manifest.json", "unicode.json"
_RESTORE = "Restore the file, or write the oracles again with `tokcert generate`."

Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class SweepAnswers:
    expected: Runs
    core: list[tuple[str, Runs]]
    """What `core` accepts too, each with its reason."""


class Suite:
    def __init__(self, folder: Path | None = None, *, copy: Copy | None = None) -> None:
        """The adapter loads the `copy`, if there is one, in the place of the suite's one model."""
        self.folder, self.copy = folder or bundled("oracles"), copy
        path, stored = self.folder / MANIFEST, self._stored_manifest(is_trusted=not folder)
        self.digest = digest_of(stored)
        """The manifest holds every other file's digest, so its own stands for the suite."""
        self.manifest = migrated_manifest(stored)
        self.cases: dict[str, Any] = self.manifest["cases"]
        self.rules: dict[str, Any] = self.manifest["rules"]
        self.models = {key: Model(**entry) for key, entry in self.manifest["models"].items()}
        self._check_references(path)
        self._groups: dict[str, list[Group]] = {}
        self._carried_over: dict[str, list[Group]] = {}
        self._model_folders: dict[str, Path] = {}
        self._vocabulary: tuple[Model, Vocabulary] | None = None
        self._added_ids: dict[str, frozenset[int]] = {}
        self._recipe: tuple[Group, Recipe | Sequence[Record]] | None = None

    def _stored_manifest(self, *, is_trusted: bool) -> dict[str, Any]:
        path = self.folder / MANIFEST
        if not path.exists():
            raise InputError(
                f"{self.folder}: has no {MANIFEST}. Give a folder that `tokcert generate` or "
                "`tokcert export` wrote."
            )
        stored: dict[str, Any] = read_json(path)
        if not is_trusted:
            validate(stored, "manifest", path)
        return stored

    @property
    def name(self) -> str:
        return f"{self.manifest['version']} ({self.digest[:8]})"

    def main_rule(self, case: str) -> str:
        return str(self.cases[case]["rules"][0])

    def groups(self, model: Model) -> list[Group]:
        """As the adapter is asked them."""
        if self.copy is None:
            return self.recorded_groups(model)
        if model.key not in self._carried_over:
            conversion = self.copy.conversion
            carried = (conversion.carried_over(g, self.inputs) for g in self.recorded_groups(model))
            self._carried_over[model.key] = list(filter(None, carried))
        return self._carried_over[model.key]

    def recorded_groups(self, model: Model) -> list[Group]:
        if model.oracle not in self._groups:
            self._groups[model.oracle] = self.read(
                model.oracle, "oracle", lambda oracle: list(map(Group.from_json, oracle["groups"]))
            )
        return [group for group in self._groups[model.oracle] if group.model == model.key]

    def format_sent(self, model: Model) -> str:
        """The format in which the adapter gets this model."""
        return self.copy.format if self.copy else model.format

    def load_request(self, model: Model, features: Collection[str]) -> Message:
        if self.copy:
            return self.copy.load_request(features)
        folder = self.model_folder(model)
        return model.load_request(folder, added_tokens="added_tokens" in features)

    def sweep_answers(self, group: Group) -> SweepAnswers:
        def parse(sweep: Any) -> SweepAnswers:
            core = [(layer["name"], Runs(layer["runs"])) for layer in sweep["core"]]
            return SweepAnswers(Runs(sweep["runs"]), core)

        return self.read(group.answers, "sweep", parse)

    def recipe(self, group: Group) -> Recipe:
        """A bulk group's inputs, by index."""

        def parse(document: Any) -> Recipe:
            return read_recipe(document, group, lambda: self.vocabulary(self.models[group.model]))

        return self.read(group.answers, "bulk", parse)

    def inputs(self, group: Group) -> Recipe | Sequence[Record]:
        return self.recipe(group) if group.is_bulk else group.inputs

    def record(self, group: Group, index: int) -> Record:
        """For one input after another. The last group's recipe is kept."""
        if self._recipe is None or self._recipe[0] is not group:
            self._recipe = group, self.inputs(group)
        return self._recipe[1][index]

    def is_bulk(self, case: str) -> bool:
        return bool(self.cases[case].get("bulk"))

    @cached_property
    def characters(self) -> Characters:
        return self.read(UNICODE, "unicode", lambda data: Characters(data["runs"], data["edges"]))

    def vocabulary(self, model: Model) -> Vocabulary:
        """Only the last one is kept: XLM-R's takes 25 MB."""
        kept = self._vocabulary
        if kept is None or kept[0] != model:
            self._vocabulary = None
            kept = self._vocabulary = model, read_vocabulary(model, self.model_folder(model))
            self._added_ids[model.key] = kept[1].added_ids_but_unknown
        return kept[1]

    def added_ids(self, model: Model) -> frozenset[int]:
        """Without the unknown token's."""
        if model.key not in self._added_ids:
            self.vocabulary(model)
        return self._added_ids[model.key]

    def size_of(self, model: Model) -> int:
        return (self.folder / model.path).stat().st_size

    def model_folder(self, model: Model) -> Path:
        """The folder in which the model's files are exactly those that upstream read."""
        if model.key not in self._model_folders:
            contents = {path: read_any_bytes(inside(self.folder, path)) for path in model.files}
            intact = all(self._matches(path, content) for path, content in contents.items())
            folder = self.folder if intact else self._with_line_ends_restored(contents.items())
            self._model_folders[model.key] = folder
        return self._model_folders[model.key]

    def read(self, name: str, schema: str, parse: Callable[[Any], Parsed]) -> Parsed:
        path = inside(self.folder, name)
        content = read_bytes(path)
        document = parse_json(decode_text(content, path), path)
        refuse_newer(document, path)
        # An editor or a checkout may have respelled the file without changing what it says.
        if not (self._matches(name, content) or self._matches(name, dump(document))):
            raise InputError(f"{path}: differs from its digest in {MANIFEST}. {_RESTORE}")
        try:
            return parse(document)
        except (LookupError, TypeError, ValueError):
            # The schema is slow, so it is only asked to explain.
            validate(document, schema, path)
            raise InputError(f"{path}: lacks a part that its format needs. {_RESTORE}") from None

    def require_listed(self, profiles: set[str]) -> None:
        """A profile that the manifest does not list could get no verdict."""
        if unlisted := profiles - {*self.manifest["profiles"]}:
            raise InputError(
                f"{self.folder / MANIFEST}: does not list the profile {min(unlisted)!r}. {_RESTORE}"
            )

    def _matches(self, name: str, content: str | bytes) -> bool:
        return bool(self.manifest["files"].get(name) == sha256(content))

    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="tokcert-")

    def _with_line_ends_restored(self, contents: Iterable[tuple[str, bytes]]) -> Path:
        """Undoes a CRLF checkout, in a copy."""
        folder = Path(self._scratch.name)
        for name, content in contents:
            restored = content if self._matches(name, content) else content.replace(b"\r\n", b"\n")
            if not self._matches(name, restored):
                refuse_failed_download(content, self.folder / name)
                raise InputError(
                    f"{self.folder / name}: is not the model that the oracles were made from "
                    f"(its SHA-256 differs). Restore it, or run `tokcert models fetch`."
                )
            write_atomically(inside(folder, name), restored)
        return folder

    def _check_references(self, path: Path) -> None:
        models = {key for case in self.cases.values() for key in case["models"]}
        models |= {model.defect_of for model in self.models.values() if model.defect_of}
        rules = {rule for case in self.cases.values() for rule in case["rules"]}
        described = {key for key, model in self.models.items() if key == model.key}
        models |= self.models.keys()
        if missing := (models - described) | (rules - self.rules.keys()):
            raise InputError(f"{path}: names {min(missing)} without describing it. {_RESTORE}")

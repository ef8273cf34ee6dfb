"""The user's model in each format that it ships, built like any model of the spec."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.formats import format_named
from tokcert.formats.format import Options
from tokcert.storage.bundled import bundled
from tokcert.storage.files import read_json, read_text, write_atomically
from tokcert.suite.model import Model, family_of
from tokcert_generator.authorities.authority import authority_of
from tokcert_generator.authorities.loaded import Refusal, load_upstream
from tokcert_generator.formats import HANDLERS, handler_of
from tokcert_generator.formats.build import build_model
from tokcert_generator.formats.model_folder import TOKENIZER_JSON, ModelFolder
from tokcert_generator.formats.settings import Settings
from tokcert_generator.own_model.known_pipelines import with_known_pipelines
from tokcert_generator.own_model.source import Source, find_source
from tokcert_generator.own_model.transformers_notes import differences_from_transformers
from tokcert_generator.spec.declarations import Declaration, read_declarations


@dataclass
class OwnModel:
    folder: Path
    """Holds the files, laid out as a folder of oracles does."""
    declarations: dict[str, Declaration] = field(default_factory=dict)
    models: dict[str, Model] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    variants: dict[str, dict[str, Model]] = field(default_factory=dict)
    """By model key, then by permitted variant: the model on which upstream gives that answer."""
    truncating: Model | None = None
    """Its tokenizer.json with the truncation left on, for overflow alone."""
    has_chat_template: bool = False

    def add(self, declaration: Declaration) -> Model:
        """Under the profile of the stock models that are most like it."""
        authority_of(declaration.table["format"]).require()
        model, files = build_model(declaration, [self.folder / "models"])
        profile = family_of(model.profile) or handler_of(model.format).profile_of(model)
        table = declaration.table | {"profile": profile}
        self.declarations[model.key] = replace(declaration, table=table)
        oracle = profile.replace("-", "_") + ".json"
        self.models[model.key] = replace(model, profile=profile, oracle=oracle)
        self.files |= files
        return model

    def add_variants(self, model: Model) -> None:
        self.variants[model.key] = {}
        for name, format_name, content in handler_of(model.format).variants(model, self.folder):
            path = f"models/{model.name}/{name}/{format_named(format_name).file_names[0]}"
            write_atomically(self.folder / path, content)
            self.files[path] = content
            self.variants[model.key][name] = Model(model.name, format_name, path)

    def add_truncating(self, model: Model, truncation: Any) -> None:
        name = f"{model.name}-truncating"
        path = f"models/{name}/{TOKENIZER_JSON}"
        document = json.loads(self.files[model.path]) | {"truncation": truncation}
        self.files[path] = json.dumps(document).encode()
        self.truncating = replace(
            model,
            name=name,
            path=path,
            profile="json-overflow-options",
            oracle="json_overflow_options.json",
            components=[*model.components, "truncation"],
        )


@contextmanager
def open_model(given: str, overrides: Options | None) -> Iterator[OwnModel]:
    """`given` is a file, a folder, the name of a stock model or a Hugging Face id."""
    overrides = overrides or {}
    if stock := _stock_declarations(given):
        for option in overrides:
            raise InputError(f"{given} is a stock model, with its own options. Drop --{option}.")
        own = OwnModel(bundled("oracles"), notes=[f"This is about the stock model {given} alone."])
        for declaration in stock:
            own.add(declaration)
        yield own
        return
    source = find_source(given)
    folder, class_notes = ModelFolder(source.folder), list[str]()
    source = with_known_pipelines(source, folder, class_notes)
    for option in overrides:
        takers = [one for one in HANDLERS if option in one.format.options]
        if not any(one.format.name in source.files for one in takers):
            raise InputError(
                f"{given}: no {takers[0].description} is read from it, so its file decides. "
                f"Drop --{option}."
            )
    with tempfile.TemporaryDirectory(prefix="tokcert-") as scratch:
        whose = f"This is about your own model {source.name} ({source.origin}), not the stock ones."
        own = OwnModel(Path(scratch), notes=[whose], has_chat_template=folder.has_chat_template)
        source = _add_formats(own, source, Settings(folder, own.notes, overrides))
        own.notes += class_notes
        own.notes += _differences_between_formats(list(own.models.values()), folder)
        own.notes += differences_from_transformers(source, folder)
        yield own


def _add_formats(own: OwnModel, source: Source, settings: Settings) -> Source:
    """Leaves out a format that cannot be read, if another can. Returns what was read."""
    errors: dict[str, InputError] = {}
    if "tokenizer_json" in source.files:
        # The other formats take settings from it.
        settings.folder.ignore_unreadable_tokenizer_json()
    for format_name, originals in source.files.items():
        try:
            declaration = _declare(source, format_name, settings, own.folder)
            authority_of(format_name).require()
            _try_upstream(
                build_model(declaration, [own.folder / "models"])[0], own.folder, originals
            )
        except InputError as error:
            errors[format_name] = error
        else:
            own.add_variants(model := own.add(declaration))
            if format_name == "tokenizer_json" and (
                truncation := read_json(originals[0]).get("truncation")
            ):
                own.add_truncating(model, truncation)
    if not own.models:
        raise InputError("\n".join(map(str, errors.values())))
    for problem in errors.values():
        own.notes.append(f"Not tested: {str(problem).replace(f'{source.folder}{os.sep}', '')}")
    return replace(source, files={k: v for k, v in source.files.items() if k not in errors})


def _stock_declarations(given: str) -> list[Declaration]:
    if "/" in given or Path(given).exists():
        return []
    declarations = read_declarations(bundled("spec")).values()
    return [one for one in declarations if one.table["name"] == given and _is_plain_stock(one)]


def _is_plain_stock(declaration: Declaration) -> bool:
    return "path" in declaration.table and not declaration.table.get("edits")


def _declare(source: Source, format_name: str, settings: Settings, folder: Path) -> Declaration:
    handler, originals = handler_of(format_name), source.files[format_name]
    paths = [f"{source.name}/{name}" for name in handler.format.file_names]
    copies = handler.copies(originals, settings.notes)
    for path, content in zip(paths, copies, strict=True):
        write_atomically(folder / "models" / path, content)
    table: dict[str, Any] = {"name": source.name, "format": format_name}
    table |= zip(("path", *handler.format.path_options), paths, strict=True)
    table["options"] = handler.user_options(originals, copies, settings)
    return Declaration(table, originals[0])


def _try_upstream(model: Model, folder: Path, originals: list[Path]) -> None:
    try:
        load_upstream(model, folder)
    except Refusal as refusal:
        reason = str(refusal).removeprefix("Exception: ").strip()[:300]
        raise InputError(
            f"{' with '.join(map(str, originals))}: upstream cannot load this as {model.format} "
            f"({reason}). Correct the file, or get it again."
        ) from None


def _differences_between_formats(models: list[Model], folder: ModelFolder) -> Iterator[str]:
    """Also where the vocabulary alone was given."""
    path = folder.path / TOKENIZER_JSON
    for model in models:
        if model.options and folder.tokenizer_json:
            steps = handler_of("tokenizer_json").components(read_text(path).encode(), {})
            if lost := {*steps} - {*model.components, "truncation", "padding"}:
                yield (
                    f"tokenizer.json has {', '.join(sorted(lost))}, which {model.format} cannot "
                    "express. A port that reads the latter may not give the ids of training."
                )

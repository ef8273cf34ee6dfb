"""The user's model in each format that it ships, built like any model of the spec."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.formats.vocabulary import read_vocabulary
from tokcert.storage.bundled import bundled
from tokcert.storage.files import read_json, write_atomically
from tokcert.suite.model import Model, family_of
from tokcert_generator.authorities.loaded import Refusal, load_upstream
from tokcert_generator.formats.build import FILE_NAMES, build_model
from tokcert_generator.own_model.copies import copy_of
from tokcert_generator.own_model.settings import Settings
from tokcert_generator.own_model.source import Source, find_source
from tokcert_generator.spec.declarations import Declaration, read_declarations

_ALGORITHMS = ("WordPiece", "BPE", "Unigram", "WordLevel", "Word", "Char")
_PROFILES = {
    "vocab_txt": "bert",
    "vocab_merges": "gpt2",
    "sentencepiece": "sentencepiece-{}",
    "tokenizer_json": "json-{}",
}


@dataclass
class OwnModel:
    folder: Path
    """Holds the files, laid out as a folder of oracles does."""
    declarations: dict[str, Declaration] = field(default_factory=dict)
    models: dict[str, Model] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, declaration: Declaration) -> Model:
        """Under the profile of the stock models that are most like it."""
        model, files = build_model(declaration, [self.folder / "models"])
        algorithm = next((name for name in _ALGORITHMS if name in model.components), "")
        profile = family_of(model.profile) or _PROFILES[model.format].format(algorithm.lower())
        table = declaration.table | {"profile": profile}
        self.declarations[model.key] = replace(declaration, table=table)
        oracle = profile.replace("-", "_") + ".json"
        self.models[model.key] = replace(model, profile=profile, oracle=oracle)
        self.files |= files
        return model


@contextmanager
def open_model(given: str, lowercase: bool | None) -> Iterator[OwnModel]:
    """`given` is a file, a folder, the name of a stock model or a Hugging Face id."""
    if stock := _stock_declarations(given):
        if lowercase is not None:
            raise InputError(f"{given} is a stock model, with its own options. Drop --lowercase.")
        own = OwnModel(bundled("oracles"), notes=[f"This is about the stock model {given} alone."])
        for declaration in stock:
            own.add(declaration)
        yield own
        return
    source = find_source(given)
    if lowercase is not None and "vocab_txt" not in source.files:
        raise InputError(f"{given}: has no vocab.txt, so its file decides. Drop --lowercase.")
    with tempfile.TemporaryDirectory(prefix="tokcert-") as scratch:
        whose = f"This is about your own model {source.name} ({source.origin}), not the stock ones."
        own = OwnModel(Path(scratch), notes=[whose])
        for model_format in source.files:
            model = own.add(_declare(source, model_format, lowercase, own))
            _try_upstream(model, own.folder, source.files[model_format])
        own.notes += _differences_between_formats(list(own.models.values()))
        yield own


def _stock_declarations(given: str) -> list[Declaration]:
    if "/" in given or Path(given).exists():
        return []
    declarations = read_declarations(bundled("spec")).values()
    return [one for one in declarations if one.table["name"] == given and _is_plain_stock(one)]


def _is_plain_stock(declaration: Declaration) -> bool:
    return "path" in declaration.table and not declaration.table.get("edits")


def _declare(
    source: Source, model_format: str, lowercase: bool | None, own: OwnModel
) -> Declaration:
    originals = source.files[model_format]
    paths = [f"{source.name}/{name}" for name in FILE_NAMES[model_format]]
    for original, path in zip(originals, paths, strict=True):
        write_atomically(own.folder / "models" / path, copy_of(original, model_format, own.notes))
    table: dict[str, Any] = {"name": source.name, "format": model_format}
    table |= zip(("path", "merges_path"), paths, strict=False)
    settings = Settings(source.folder, own.notes)
    if model_format == "vocab_txt":
        options = settings.word_piece_options(originals[0], lowercase)
        bare = Model(source.name, model_format, paths[0])
        tokens = read_vocabulary(bare, own.folder / "models").tokens
        added = settings.added_tokens({text: at for at, text in tokens.items()}, is_bert=True)
        table["options"] = options | {"added_tokens": added}
    elif model_format == "vocab_merges":
        added = settings.added_tokens(_read_ids(originals[0]), is_bert=False)
        table["options"] = settings.byte_level_options() | {"added_tokens": added}
    return Declaration(table, originals[0])


def _read_ids(path: Path) -> dict[str, int]:
    ids = read_json(path)
    if not isinstance(ids, dict):
        raise InputError(f"{path}: is not a JSON object of tokens. Check the file.")
    for token, value in ids.items():
        if type(value) is not int:
            raise InputError(f"{path}: the id of {token!a} is not a whole number. Correct it.")
    return ids


def _try_upstream(model: Model, folder: Path, originals: list[Path]) -> None:
    try:
        load_upstream(model, folder)
    except Refusal as refusal:
        reason = str(refusal).removeprefix("Exception: ").strip()[:300]
        raise InputError(
            f"{' with '.join(map(str, originals))}: upstream cannot load this as {model.format} "
            f"({reason}). Correct the file, or get it again."
        ) from None


def _differences_between_formats(models: list[Model]) -> Iterator[str]:
    whole = next((model for model in models if model.format == "tokenizer_json"), None)
    for model in models:
        if whole and model.options and (lost := {*whole.components} - {*model.components}):
            yield (
                f"tokenizer.json has {', '.join(sorted(lost))}, which {model.format} cannot "
                "express. A port that reads the latter may not give the ids of training."
            )

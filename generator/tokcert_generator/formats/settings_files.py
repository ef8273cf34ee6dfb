"""The files that transformers keeps beside a vocabulary, each read when it is needed."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from tokcert.console.errors import InputError
from tokcert.storage.files import read_json
from tokcert_generator.formats.json_steps import json_steps
from tokcert_generator.formats.tokenizer_classes import BY_CLASS, BY_MODEL_TYPE, Pipeline

Table = dict[str, Any]

CONFIG, SPECIAL_TOKENS = "tokenizer_config.json", "special_tokens_map.json"
ADDED_TOKENS, TOKENIZER_JSON, MODEL_CONFIG = "added_tokens.json", "tokenizer.json", "config.json"
GENERATION_CONFIG = "generation_config.json"
CHAT_TEMPLATE, MORE_CHAT_TEMPLATES = "chat_template.jinja", "additional_chat_templates/*.jinja"
SETTINGS_FILES = (CONFIG, SPECIAL_TOKENS, ADDED_TOKENS, MODEL_CONFIG, GENERATION_CONFIG)
FILES_BESIDE = (*SETTINGS_FILES, CHAT_TEMPLATE, MORE_CHAT_TEMPLATES)
"""Globs for what a model ships beside its vocabulary, but for weights and code."""


class NamedClass(NamedTuple):
    statement: str
    """Which file says what, for a message."""
    pipeline: Pipeline | None
    """None unless we know it."""


@dataclass
class ModelFolder:
    path: Path
    _documents: dict[str, Table] = field(default_factory=dict, init=False)

    @property
    def config(self) -> Table:
        return self.read(CONFIG)

    @cached_property
    def tokenizer_json(self) -> Table:
        return self.read(TOKENIZER_JSON)

    @cached_property
    def named_class(self) -> NamedClass | None:
        """From the places where AutoTokenizer looks, in its order."""
        code = self.config.get("auto_map")
        if code and (not isinstance(code, dict) or "AutoTokenizer" in code):
            return NamedClass(f"{CONFIG} names the model's own code in auto_map", None)
        for file in (CONFIG, MODEL_CONFIG):
            if name := self._name(file, "tokenizer_class"):
                return NamedClass(f"{file} names {name}", BY_CLASS.get(name.removesuffix("Fast")))
        if name := self._name(MODEL_CONFIG, "model_type"):
            return NamedClass(f"{MODEL_CONFIG} has the model_type {name}", BY_MODEL_TYPE.get(name))
        return None

    @property
    def pipeline(self) -> Pipeline | None:
        return self.named_class.pipeline if self.named_class else None

    def ignore_unreadable_tokenizer_json(self) -> None:
        try:
            self.step("model", "")
        except InputError:
            self.tokenizer_json = {}

    def flag(self, key: str, otherwise: Any = None) -> Any:
        value = self.config.get(key)
        if not isinstance(value, bool | None):
            raise InputError(f"{self.path / CONFIG}: {key} is {value!a}. Write true or false.")
        return otherwise if value is None else value

    def step(self, section: str, kind: str) -> Table:
        """Of tokenizer.json. Empty if it has none."""
        try:
            steps = json_steps(self.tokenizer_json, section)
            return next((step for step in steps if step["type"] == kind), {})
        except (AttributeError, KeyError, TypeError):
            path = self.path / TOKENIZER_JSON
            raise InputError(f"{path}: its {section} cannot be read. Get the file again.") from None

    def read(self, name: str) -> Table:
        """Empty if there is no such file. A link that leads nowhere is an error."""
        path = self.path / name
        if name not in self._documents:
            document = read_json(path) if path.is_file() or path.is_symlink() else {}
            if not isinstance(document, dict):
                raise InputError(f"{path}: is not a JSON object. Get the file again.")
            self._documents[name] = document
        return self._documents[name]

    def _name(self, file: str, key: str) -> str | None:
        name = self.read(file).get(key)
        if not isinstance(name, str | None):
            raise InputError(f"{self.path / file}: {key} is {name!a}. Write a name in quotes.")
        return name

"""What a vocab.txt or a vocab.json does not say, from the files beside it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.storage.files import read_json
from tokcert_generator.formats.json_steps import json_steps
from tokcert_generator.spec.entries import ADDED_FLAGS

Table = dict[str, Any]

CONFIG, SPECIAL_TOKENS = "tokenizer_config.json", "special_tokens_map.json"
ADDED_TOKENS, TOKENIZER_JSON = "added_tokens.json", "tokenizer.json"
SETTINGS_FILES = (CONFIG, SPECIAL_TOKENS, ADDED_TOKENS)
_BERT_TOKENS = {
    f"{name}_token": f"[{name.upper()}]" for name in ("unk", "pad", "cls", "sep", "mask")
}
_NOT_APPLIED = ("never_split", "word_tokenizer_type")


@dataclass
class Settings:
    folder: Path
    notes: list[str]
    lowercase: bool | None = None
    """From the command line."""

    def word_piece_options(self, vocab: Path) -> Table:
        lowercase = self.lowercase
        normalizer = self._step("normalizer", "BertNormalizer")
        model = self._step("model", "WordPiece")
        stated = self._flag("do_lower_case", normalizer.get("lowercase"))
        if lowercase is None and stated is None:
            raise InputError(
                f"{vocab}: does not say whether the model is uncased, and no {CONFIG} beside it "
                "has do_lower_case. Give --lowercase or --no-lowercase."
            )
        if None not in (lowercase, stated) and lowercase != stated:
            self.notes.append(f"The command line overrides the model's do_lower_case ({stated}).")
        lowercase = stated if lowercase is None else lowercase
        self.notes += (
            f"{CONFIG} sets {key}, which upstream does not have, so it was not applied."
            for key in _NOT_APPLIED
            if self._config.get(key) not in (None, [], "basic")
        )
        unknown = self._named_tokens.get("unk_token") or model.get("unk_token", "[UNK]")
        options = {
            "lowercase": lowercase,
            "basic_tokenization": self._flag("do_basic_tokenize", None),
            "strip_accents": self._flag("strip_accents", normalizer.get("strip_accents")),
            "handle_chinese_chars": self._flag(
                "tokenize_chinese_chars", normalizer.get("handle_chinese_chars")
            ),
            "unk_token": self._entry(unknown)["content"],
            "continuation_prefix": model.get("continuing_subword_prefix"),
            "max_chars_per_word": model.get("max_input_chars_per_word"),
        }
        return {key: value for key, value in options.items() if value is not None}

    def byte_level_options(self) -> Table:
        stated = self._step("pre_tokenizer", "ByteLevel").get("add_prefix_space", False)
        return {"add_prefix_space": self._flag("add_prefix_space", stated)}

    def added_tokens(self, ids: dict[str, int], *, is_bert: bool) -> list[Table]:
        """With the ids that upstream gives them, since an adapter is told those."""
        try:
            entries = {entry["content"]: entry for entry in self._declared(ids, is_bert)}
            ordered = sorted(entries.values(), key=lambda entry: entry["id"])
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{self.folder}: its added tokens cannot be read ({error!r}). Correct them in "
                f"{TOKENIZER_JSON}, {CONFIG} or {ADDED_TOKENS}."
            ) from None
        ids = dict(ids)
        given = [one | {"id": ids.setdefault(one["content"], len(ids))} for one in ordered]
        if moved := [(old, new) for old, new in zip(ordered, given, strict=True) if old != new]:
            old, new = moved[0]
            self.notes.append(
                f"The added token {old['content']} is declared as {old['id']}, but with this "
                f"vocabulary upstream makes it {new['id']}. Check that the files belong together."
            )
        return given

    def _declared(self, ids: dict[str, int], is_bert: bool) -> Iterator[Table]:
        listed = self._tokenizer_json.get("added_tokens") or [
            {**entry, "id": int(index)}
            for index, entry in (self._config.get("added_tokens_decoder") or {}).items()
        ]
        if listed:
            yield from (self._entry(entry) | {"id": entry["id"]} for entry in listed)
            return
        added = self._read(ADDED_TOKENS)
        for content, index in added.items():
            yield {"id": index, "content": content, "normalized": True}
        named = (_BERT_TOKENS if is_bert else {}) | self._named_tokens
        extra = named.pop("additional_special_tokens", [])
        for entry in map(self._entry, [*named.values(), *extra]):
            if (index := ids.get(entry["content"], added.get(entry["content"]))) is not None:
                yield entry | {"id": index, "special": True}

    @cached_property
    def _named_tokens(self) -> Table:
        return {
            key: value
            for table in (self._config, self._read(SPECIAL_TOKENS))
            for key, value in table.items()
            if key.endswith("_token") or key == "additional_special_tokens"
            if value and not isinstance(value, bool)
        }

    def _entry(self, token: Any) -> Table:
        table = token if isinstance(token, dict) else {"content": token}
        if not isinstance(table.get("content"), str):
            raise InputError(
                f"{self.folder}: a settings file has the token {token!a}. Use a string."
            )
        return {"content": table["content"]} | {flag: bool(table.get(flag)) for flag in ADDED_FLAGS}

    def _flag(self, key: str, otherwise: Any) -> Any:
        value = self._config.get(key)
        if not isinstance(value, bool | None):
            raise InputError(f"{self.folder / CONFIG}: {key} is {value!a}. Write true or false.")
        return otherwise if value is None else value

    def _step(self, section: str, kind: str) -> Table:
        try:
            steps = json_steps(self._tokenizer_json, section)
            return next((step for step in steps if step["type"] == kind), {})
        except (AttributeError, KeyError, TypeError):
            path = self.folder / TOKENIZER_JSON
            raise InputError(f"{path}: its {section} cannot be read. Get the file again.") from None

    @cached_property
    def _config(self) -> Table:
        return self._read(CONFIG)

    @cached_property
    def _tokenizer_json(self) -> Table:
        return self._read(TOKENIZER_JSON)

    def _read(self, name: str) -> Table:
        path = self.folder / name
        document = read_json(path) if path.is_file() else {}
        if not isinstance(document, dict):
            raise InputError(f"{path}: is not a JSON object. Get the file again.")
        return document

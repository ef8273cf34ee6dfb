"""A user's model's added tokens, gathered from its files as transformers gathers them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tokcert.console.errors import InputError
from tokcert_generator.formats.settings_files import (
    ADDED_TOKENS,
    CONFIG,
    SPECIAL_TOKENS,
    TOKENIZER_JSON,
    ModelFolder,
    Table,
)
from tokcert_generator.spec.entries import ADDED_FLAGS

# In the order in which those that the vocabulary lacks get their ids.
_ROLES = [f"{role}_token" for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask")]
_LISTS = ("additional_special_tokens", "extra_special_tokens")
_DECODER = "added_tokens_decoder"
_TOKENS_NAMED = 3


def gathered_tokens(folder: ModelFolder) -> dict[str, Table]:
    """By content. Those with a declared id come first, by id, and the others have no `id`."""
    with _reading(folder):
        named = {entry["content"] for entry in _named(folder)}
        declared: dict[str, Table] = {}
        if _DECODER not in folder.config:
            for content, index in folder.read(ADDED_TOKENS).items():
                token = {"content": content, "special": content in named}
                declared[content] = whole_entry(token, folder) | {"id": int(index)}
        declared |= listed_in_tokenizer_json(folder) | listed_in_config(folder)
        tokens = dict(sorted(declared.items(), key=lambda item: item[1]["id"]))
        for entry in _named(folder):
            tokens[entry["content"]] = tokens.get(entry["content"], entry) | {"special": True}
        return tokens


def listed_in_tokenizer_json(folder: ModelFolder) -> dict[str, Table]:
    with _reading(folder):
        listed = folder.tokenizer_json.get("added_tokens") or []
        return {one["content"]: whole_entry(one, folder) | {"id": int(one["id"])} for one in listed}


def listed_in_config(folder: ModelFolder) -> dict[str, Table]:
    with _reading(folder):
        listed = (folder.config.get(_DECODER) or {}).items()
        return {one["content"]: whole_entry(one, folder) | {"id": int(at)} for at, one in listed}


def token_settings(folder: ModelFolder) -> Table:
    """The settings that can name a special token. A null takes the class's default away."""
    defaults = folder.pipeline.special_tokens if folder.pipeline else {}
    older = {} if _DECODER in folder.config else folder.read(SPECIAL_TOKENS)
    return {**defaults, **folder.config, **older}


def whole_entry(token: Any, folder: ModelFolder) -> Table:
    table = token if isinstance(token, dict) else {"content": token, "special": True}
    if not isinstance(table.get("content"), str):
        raise InputError(f"{folder.path}: a settings file has the token {token!a}. Use a string.")
    table = {"normalized": not table.get("special")} | table
    return {"content": table["content"]} | {flag: bool(table.get(flag)) for flag in ADDED_FLAGS}


def some_of(tokens: list[str]) -> str:
    shown, more = ", ".join(tokens[:_TOKENS_NAMED]), len(tokens) - _TOKENS_NAMED
    return f"{shown} and {more:,} more" if more > 0 else shown


def _named(folder: ModelFolder) -> Iterator[Table]:
    settings = token_settings(folder)
    others = [key for key in settings if key.endswith("_token") and key not in _ROLES]
    tokens = [settings.get(key) for key in _ROLES]
    tokens += (settings[key] for key in others if isinstance(settings[key], str | dict))
    for listed in filter(None, map(settings.get, _LISTS)):
        if not isinstance(listed, list | dict):
            raise TypeError(f"{listed!a} is not a list of tokens")
        tokens += listed.values() if isinstance(listed, dict) else listed
    return (whole_entry(token, folder) for token in tokens if token)


@contextmanager
def _reading(folder: ModelFolder) -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{folder.path}: its added tokens cannot be read ({error!r}). Correct them in "
            f"{TOKENIZER_JSON}, {CONFIG}, {SPECIAL_TOKENS} or {ADDED_TOKENS}."
        ) from None

"""Checking documents against the JSON Schemas in the spec, with errors a person can act on."""

import difflib
import json
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tokcert.console.errors import InputError
from tokcert.storage.bundled import bundled
from tokcert.storage.files import MAX_NESTING, too_deep

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

FORMAT_VERSION = 1
_LONGEST_COMPLAINT = 200


def validate(document: Any, schema: str, place: Path | str) -> None:
    """Refuse a document that does not fit `spec/schemas/<schema>.schema.json`."""
    from jsonschema.exceptions import best_match

    refuse_newer(document, place)
    _refuse_deep(document, place)
    errors = list(_validator(schema).iter_errors(document))
    if errors:
        # A misspelt key also shows up as a missing one. The spelling is the cause.
        unknown_keys = [error for error in errors if error.validator == "additionalProperties"]
        error = best_match(unknown_keys or errors)
        raise InputError(f"{place}: {_locate(document, error)}{_complaint(error, schema)}")


def refuse_newer(document: Any, place: Path | str) -> None:
    version = document.get("format_version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{place}: has format_version {version}, and this tokcert reads up to "
            f"{FORMAT_VERSION}. Upgrade tokcert."
        )


def suggestion(word: str, choices: Iterable[str]) -> str:
    """` Did you mean ...?`, or nothing when no choice is close."""
    close = difflib.get_close_matches(word, list(choices), n=1)
    return f" Did you mean {close[0]}?" if close else ""


def _refuse_deep(document: Any, place: Path | str) -> None:
    level = [document]
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
    if level:
        raise too_deep(place)


@cache
def _validator(schema: str) -> "Validator":
    from jsonschema import Draft202012Validator, validators

    # JSON Schema takes 100.0 for an integer. Neither Python nor a user's adapter does.
    types = Draft202012Validator.TYPE_CHECKER.redefine("integer", lambda _, one: type(one) is int)
    extend: Callable[..., type[Validator]] = validators.extend
    strict = extend(Draft202012Validator, type_checker=types)
    path = bundled("spec") / "schemas" / f"{schema}.schema.json"
    return strict(json.loads(path.read_bytes()))


def _locate(document: Any, error: "ValidationError") -> str:
    """The way to the error, naming list entries by their id or name where they have one."""
    place = ""
    for step in error.absolute_path:
        document = document[step]
        label = document.get("id", document.get("name")) if isinstance(document, dict) else None
        if isinstance(step, str):
            place += f".{step}" if place else step
        else:
            place += f' "{label}"' if isinstance(label, str) else f"[{step}]"
    return f"{place}: " if place else ""


def _complaint(error: "ValidationError", schema: str) -> str:
    if error.validator == "additionalProperties" and isinstance(error.schema, dict):
        known = list(error.schema.get("properties", {}))
        key = next(key for key in error.instance if key not in known)  # type: ignore[union-attr]
        way_out = suggestion(key, known) or f" The keys are: {', '.join(known)}."
        return f"unknown key {key!r}.{way_out}"
    message = error.message
    if len(message) > _LONGEST_COMPLAINT:
        message = f"{message[:80]} ... {message[-100:]}"
    return f"{message}. See {schema}.schema.json for the format."

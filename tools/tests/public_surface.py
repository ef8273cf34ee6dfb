"""What docs/architecture.md calls public, as data.

After a release, run this file in that release's checkout and keep its output as `public.json`.
"""

import contextlib
import dataclasses
import enum
import inspect
import io
import json
import re
from importlib import metadata
from pathlib import Path

import tokcert_reference
from tokcert.adapter import Adapter
from tokcert_tools.cli import main

_SHARED = ("encode", "encode_to_ids", "decode", "normalize", "try_get_id", "id_to_token")
# Those in docs/reference.md. A tokenizer's other methods are internal.
_DOCUMENTED_MEMBERS = {
    "Tokenizer": (*_SHARED, "pre_tokenize"),
    "WordPieceTokenizer": (*_SHARED, "pre_tokenize"),
    "SentencePieceTokenizer": _SHARED,
    "WordPieceVocabulary": ("count",),
    "SentencePieceVocabulary": ("count",),
    "SpecialTokenTemplate": ("wrap",),
    "Adapter": ("hello", "load", "encode"),
}


def commands(words=()):
    """By command, each flag in its help, with the words that it may be given."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        assert main([*words, "--help"]) == 0
    options, _, subcommands = output.getvalue().partition("\nOptions:\n")[2].partition("Commands:")
    flags = {}
    for usage in re.findall(r"^  (-\S+(?: \S+)*)", options, re.MULTILINE):
        choices = re.search(r"[<\[](\w+(?:\|\w+)+|(?<=list\[)\w+)[>\]]", usage)
        for flag in re.findall(r"(?:^| )(--?[a-z][a-z-]*)", usage):
            flags[flag] = choices[1].split("|") if choices else []
    found = {" ".join(["tokcert", *words]): flags}
    for word in re.findall(r"^  ([a-z]\S*)", subcommands, re.MULTILINE):
        found |= commands([*words, word])
    return found


def python_names():
    found = {}
    public = {name: getattr(tokcert_reference, name) for name in tokcert_reference.__all__}
    for name, value in (public | {"Adapter": Adapter}).items():
        if inspect.isclass(value) and issubclass(value, Exception):
            bases = [base.__name__ for base in value.__mro__ if base.__module__ == "builtins"]
            found[name] = {"has": bases}
        elif isinstance(value, enum.EnumMeta):
            found[name] = {"has": [f"{member.name}={member.value}" for member in value]}
        else:
            found[name] = {} if value is Adapter else {"parameters": _parameters(value)}
        if dataclasses.is_dataclass(value):
            fields = [field.name for field in dataclasses.fields(value) if field.init]
            found[name]["has"] = fields
        for member in _DOCUMENTED_MEMBERS.get(name, ()):
            part = getattr(value, member)
            found[f"{name}.{member}"] = {"parameters": _parameters(part)} if callable(part) else {}
    return found


def _parameters(function):
    found = {}
    for position, one in enumerate(inspect.signature(function).parameters.values()):
        if one.kind in (one.VAR_KEYWORD, one.VAR_POSITIONAL):
            found["**" if one.kind == one.VAR_KEYWORD else "*"] = {"default": "empty"}
            continue
        found[one.name] = {} if one.kind == one.KEYWORD_ONLY else {"position": position}
        if one.default is not one.empty:
            is_plain = isinstance(one.default, str | int | float | tuple | None)
            found[one.name]["default"] = repr(one.default) if is_plain else "an object"
    return found


def suite_ids():
    manifest = json.loads((Path(__file__).parents[2] / "oracles" / "manifest.json").read_bytes())
    models = manifest["models"]
    return {
        "rules": list(manifest["rules"]),
        "cases": list(manifest["cases"]),
        "profiles": {
            profile: [key for key, model in models.items() if model["profile"] == profile]
            for profile in manifest["profiles"]
        },
    }


def installed_adapters():
    return sorted(point.name for point in metadata.entry_points(group="tokcert.adapters"))


if __name__ == "__main__":
    surface = {"commands": commands(), "python": python_names(), "adapters": installed_adapters()}
    print(json.dumps(surface | suite_ids(), indent=1))

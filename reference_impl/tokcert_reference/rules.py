"""Which function implements which rule of the spec."""

import importlib
import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

Function = TypeVar("Function", bound=Callable[..., object])

WITHOUT_CODE: dict[str, str] = {
    "0210.ties": "It says how to judge two unigram answers whose scores differ only by rounding.",
    "0210.unicode-tables": "It says which Unicode versions a port may follow at each level.",
    "0237.same-ids": "It asks that all the other rules hold together, and adds no step of its own.",
    "0241.mixed-tables": "It says that a port's steps need not share one Unicode version.",
    **dict.fromkeys(
        (
            *("0243.every-entry", "0243.every-id", "0244.any-position", "0244.long-runs"),
            *("0244.added-token-anywhere", "0244.long-decoding", "0244.far-offsets"),
            *("0244.long-pairs", "0245.any-history", "0246.any-sequence"),
        ),
        "It forbids a shortcut that the plain steps do not take.",
    ),
}
"""The rules that no function implements, each with the reason."""

_marked: dict[str, set[str]] = {}


def implements(*rules: str) -> Callable[[Function], Function]:
    """Mark a function with the ids of the rules that it carries out. It is not wrapped."""

    def mark(function: Function) -> Function:
        for rule in rules:
            _marked.setdefault(rule, set()).add(f"{function.__module__}.{function.__qualname__}")
        return function

    return mark


def implementations() -> dict[str, list[str]]:
    """By rule id, the module and qualified name of each function that is marked with it."""
    for module in pkgutil.walk_packages([str(Path(__file__).parent)], f"{__package__}."):
        importlib.import_module(module.name)
    return {rule: sorted(names) for rule, names in sorted(_marked.items())}

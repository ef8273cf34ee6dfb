"""The reference with some of its steps swapped, from outside."""

import importlib
import inspect
import pkgutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from types import ModuleType
from typing import Any
from unittest.mock import patch

import tokcert_reference

Swaps = Mapping[str, Any]
"""Replacements by dotted name within the reference, such as `unicode.database`."""

_MISSING = object()


@contextmanager
def swapped(swaps: Swaps) -> Iterator[None]:
    """Load a model inside this block: a tokenizer keeps what it made of the steps."""
    with ExitStack() as stack:
        for name, replacement in swaps.items():
            step(name)  # caches the original before it is replaced
            for holder, attribute in _holders(name):
                stack.enter_context(patch.object(holder, attribute, replacement))
        yield


@cache
def step(name: str) -> Any:
    """The step as the reference has it, even while it is swapped."""
    return inspect.getattr_static(*_holders(name)[0])


@cache
def _holders(name: str) -> list[tuple[Any, str]]:
    """Where the step is defined, and every module that imported it by name."""
    path, _, attribute = name.rpartition(".")
    try:
        holder = pkgutil.resolve_name(f"{tokcert_reference.__name__}.{path}")
        original = getattr(holder, attribute)
    except (AttributeError, ValueError):
        raise LookupError(f"the reference has no step named {name}") from None
    if not isinstance(holder, ModuleType):
        return [(holder, attribute)]
    importers = [
        module
        for module in _modules()
        if module is not holder and vars(module).get(attribute, _MISSING) is original
    ]
    return [(one, attribute) for one in (holder, *importers)]


@cache
def _modules() -> list[ModuleType]:
    found = pkgutil.walk_packages(tokcert_reference.__path__, f"{tokcert_reference.__name__}.")
    return [importlib.import_module(module.name) for module in found]

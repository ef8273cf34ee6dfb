"""A fault: a bug that a port could have, modelled by replacing one step of the reference."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from tokcert.swapping.steps import Swaps, step

Step = Any
"""A function, method, class or constant of the reference."""


@dataclass(frozen=True)
class Fault:
    id: str
    rule: str
    symptom: str
    step_name: str
    make_wrong: Callable[[Step], Step]
    invisible_on: Mapping[str, str]

    def swaps(self) -> Swaps:
        return {self.step_name: self.make_wrong(step(self.step_name))}


def fault(
    rule: str, step_name: str, *, invisible_on: Mapping[str, str] | None = None
) -> Callable[[Callable[[Step], Step]], Fault]:
    """Declares a function from the right step to a wrong one, which must not alter its input.

    `step_name` is the step's dotted path within the reference. A test checks that the step exists,
    and that the wrong one takes the same arguments.

    The function's name is the fault's id. Its docstring is what a port's maintainer is told.
    `invisible_on` gives, for a profile in which the rule has cases, why no input can show this
    fault there.
    """

    def declare(make_wrong: Callable[[Step], Step]) -> Fault:
        symptom = " ".join((inspect.getdoc(make_wrong) or "").split())
        name = make_wrong.__name__.replace("_", "-")
        return Fault(name, rule, symptom, step_name, make_wrong, invisible_on or {})

    return declare


@cache
def all_faults() -> dict[str, Fault]:
    faults: dict[str, Fault] = {}
    catalogue = importlib.import_module(f"{__package__}.catalogue")
    for module in pkgutil.walk_packages(catalogue.__path__, f"{catalogue.__name__}."):
        for value in vars(importlib.import_module(module.name)).values():
            if isinstance(value, Fault) and faults.setdefault(value.id, value) is not value:
                raise ValueError(f"two faults are named {value.id}")
    return faults

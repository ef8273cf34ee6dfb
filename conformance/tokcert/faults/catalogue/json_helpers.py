"""Ways to make a step wrong, which the faults of tokenizer.json share."""

import copy
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tokcert.faults.fault import Step
from tokcert.swapping.steps import swapped
from tokcert_reference.formats.json_values import Node
from tokcert_reference.unicode import classes, ranges

ASCII: ranges.Ranges = ((0, 0x7F),)


def altered(instance: Any, **fields: Any) -> Any:
    """A copy with other attributes."""
    result = copy.copy(instance)
    vars(result).update(fields)
    return result


def as_if(method: Step, **fields: Any) -> Step:
    """The method as it runs on an object with these attributes."""
    return lambda self, *arguments: method(altered(self, **fields), *arguments)


def with_class(build: Step, name: str, members: ranges.Ranges) -> Step:
    """A step that alone sees other members in one of the reference's character classes."""

    def built(*arguments: Any, **keywords: Any) -> Any:
        with swapped({f"unicode.classes.{name}": lambda: members}):
            return build(*arguments, **keywords)

    return built


def reading(read: Step, rewrite: Callable[[dict[str, Any]], dict[str, Any]]) -> Step:
    """A reader that sees a JSON object with some fields written over."""

    def misread(node: Node) -> Any:
        return read(replace(node, value=node.fields() | rewrite(node.fields())))

    return misread


def unchanged(self: object, value: Any) -> Any:
    return value


def javascript_whitespace() -> ranges.Ranges:
    return ranges.union(
        ranges.difference(classes.whitespace(), ranges.of("\x85")), ranges.of("\ufeff")
    )


def python_whitespace() -> ranges.Ranges:
    return ranges.union(classes.whitespace(), ((0x1C, 0x1F),))

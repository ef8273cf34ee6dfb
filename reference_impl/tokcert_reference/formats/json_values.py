"""JSON as upstream's parser reads it, and typed access that names the place of a mistake."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NoReturn

from tokcert_reference import loading
from tokcert_reference.errors import ModelError
from tokcert_reference.loading import LoadLimits
from tokcert_reference.rules import implements

LARGEST_ID = 2**32 - 1
LARGEST_SIZE = 2**64 - 1
_POWERS_OF_TEN = [float(10**exponent) for exponent in range(309)]
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPES = re.compile(r"\\(?:\\|u[dD][89abAB]..\\u[dD][c-fC-F]..|(u[dD][89a-fA-F]..))")


@implements("0213.any-json", "0213.malformed", "0230.escapes", "0230.any-layout", "0231.malformed")
def parse(data: bytes) -> Any:
    """A number with a fraction or an exponent stays as its bytes, for `read_float`."""
    text = loading.utf8(data)
    try:
        value = json.loads(text, parse_float=str.encode, parse_constant=_refuse_constant)
    except ValueError as error:
        raise ModelError(f"it is not JSON: {error}") from None
    except RecursionError:
        raise ModelError("its JSON is nested too deeply") from None
    if _SURROGATE_ESCAPE.search(text) and (lone := max(_ESCAPES.findall(text), default="")):
        raise ModelError(f"it is not JSON: \\{lone} is a lone surrogate")
    return value


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


@implements("0221.scores-as-parsed", "0230.any-layout")
def read_float(literal: bytes) -> float:
    """The digits as a float, over a power of ten. Rounding twice can miss the nearest float."""
    mantissa, _, power = literal.replace(b"E", b"e").partition(b"e")
    whole, _, fraction = mantissa.lstrip(b"-").partition(b".")
    digits = (whole + fraction).lstrip(b"0") or b"0"
    kept = digits[:20] if int(digits[:20]) <= LARGEST_SIZE else digits[:19]
    if len(power) > 12:
        raise ModelError(f"the exponent of {literal[:40].decode()} is out of range")
    value, exponent = float(int(kept)), int(power or 0) - len(fraction) + len(digits) - len(kept)
    while exponent < -308 and value:
        value, exponent = value / 1e308, exponent + 308
    if value and exponent < 0:
        value /= _POWERS_OF_TEN[-exponent]
    elif value:
        value *= _POWERS_OF_TEN[exponent] if exponent <= 308 else math.inf
    if value == math.inf:
        raise ModelError(f"the number {literal[:40].decode()} is out of range")
    return -value if literal.startswith(b"-") else value


@dataclass(frozen=True)
class Node:
    """A value and its place in the file."""

    value: Any
    limits: LoadLimits
    path: tuple[str, ...] = ()

    def error(self, cause: str) -> ModelError:
        return ModelError(f"{'.'.join(self.path) or 'the top level'} {cause}")

    def expect(self, kind: type, name: str) -> Any:
        if type(self.value) is not kind:
            raise self.error(f"must be {name}")
        return self.value

    def child(self, key: object, value: Any) -> Node:
        if len(self.path) >= self.limits.max_depth:
            raise self.error(f"is nested deeper than max_depth, {self.limits.max_depth}")
        return Node(value, self.limits, (*self.path, str(key)))

    def fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = self.expect(dict, "an object")
        return fields

    def __getitem__(self, key: str) -> Node:
        if key not in self.fields():
            raise self.error(f"lacks {key!r}")
        return self.child(key, self.value[key])

    def get(self, key: str, default: Any) -> Node:
        """A field that may be left out, but not be null."""
        return self.child(key, self.fields().get(key, default))

    def optional(self, key: str, default: Any = None) -> Node:
        """A field that may be left out or be null."""
        value = self.fields().get(key)
        return self.child(key, default if value is None else value)

    def __bool__(self) -> bool:
        return self.value is not None

    def items(self, count: int | None = None) -> list[Node]:
        values = self.expect(list, "an array")
        if count not in (None, len(values)):
            raise self.error(f"must have {count} items")
        return [self.child(index, value) for index, value in enumerate(values)]

    def variant(self, *names: str) -> tuple[str, Node]:
        """An object with one key, which says what the value is."""
        if len(self.fields()) != 1 or (name := next(iter(self.value))) not in names:
            raise self.error(f"must have one key: {' or '.join(names)}")
        return name, self[name]

    def flag(self) -> bool:
        return bool(self.expect(bool, "true or false"))

    def text(self) -> str:
        return str(self.expect(str, "a string"))

    def character(self) -> str:
        if len(self.text()) != 1:
            raise self.error("must be one character")
        return self.text()

    def choice(self, names: Collection[str]) -> str:
        if self.text() not in names:
            raise self.error(f"is {self.value!r}, and must be one of {', '.join(names)}")
        return self.text()

    def size(self, largest: int = LARGEST_SIZE) -> int:
        if type(self.value) is not int or not 0 <= self.value <= largest:
            raise self.error(f"must be a whole number from 0 to {largest:,}")
        return self.value

    def id(self) -> int:
        return self.size(LARGEST_ID)

    def number(self) -> float:
        if type(self.value) is int:
            return read_float(b"%d" % self.value)
        return read_float(self.expect(bytes, "a number"))

    @implements("0230.exact-keys", "0230.ids-as-written", "0231.inconsistent-model")
    def vocabulary(self) -> dict[str, int]:
        self.limits.check_tokens(self.fields())
        for token, id in self.value.items():
            if type(id) is not int or not 0 <= id <= LARGEST_ID:
                self.child(repr(token), id).id()
        return self.fields()

"""For speed: a bounded cache, which belongs to the tokenizer whose answers it holds."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

CAPACITY = 100_000
LONGEST_KEY = 256


class Cache(dict[Key, Value]):
    """`cache[key]` is `compute(key)`, at the price of a dict look-up when seen before."""

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self.compute = compute

    def __missing__(self, key: Key) -> Value:
        value = self.compute(key)
        if isinstance(key, str) and len(key) <= LONGEST_KEY:
            if len(self) >= CAPACITY:
                self.clear()
            self[str(key)] = value  # type: ignore[index]  # a plain copy, with no alignment
        return value

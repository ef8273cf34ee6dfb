"""Taking away all that a failing conversation does not need."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

Conversation = dict[str, Any]

_TRIES = 150
# An engine has defaults of its own for what is left out of these, and its API may need them.
_NEVER_SMALLER = ("variables", "now", "role", "type", "id", "tool_call_id", "name", "required")
_OF_FREE_KEYS = ("properties", "arguments")
_OPTIONAL = ("tools", "tool_calls")


def shrunk(conversation: Conversation, holds: Callable[[Conversation], bool]) -> Conversation:
    passed = 0
    for _ in range(_TRIES):
        if (candidate := next(islice(_smaller(conversation), passed, None), None)) is None:
            break
        if holds(candidate):
            conversation = candidate
        else:
            passed += 1
    return conversation


def _smaller(value: Any, name: str = "") -> Iterator[Any]:
    """The largest cuts first."""
    if isinstance(value, str) and len(value) > 1:
        middle = len(value) // 2
        yield from ("a", value[:middle], value[middle:])
    elif isinstance(value, list):
        if len(value) > 2:
            yield from (value[: len(value) // 2], value[len(value) // 2 :])
        # In twos as well, since many templates want the turns to alternate.
        for size in range(min(2, len(value) - 1), 0, -1):
            yield from (value[:at] + value[at + size :] for at in range(len(value) - size + 1))
        for at, item in enumerate(value):
            yield from ([*value[:at], one, *value[at + 1 :]] for one in _smaller(item))
    elif isinstance(value, dict):
        for key in (key for key in value if name in _OF_FREE_KEYS or key in _OPTIONAL):
            yield {other: item for other, item in value.items() if other != key}
        for key in (key for key in value if key not in _NEVER_SMALLER):
            yield from (value | {key: one} for one in _smaller(value[key], key))

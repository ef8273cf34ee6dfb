"""Long texts and lists, stored as the parts that they repeat. docs/formats.md has the form."""

import re
from collections.abc import Iterator
from typing import Any

from tokcert.console.errors import InputError

_KEY = "repeat"
_SHORTEST_PACKED = 200
_SHORTEST_RUN = 48
_MOST_ITEMS = 50_000_000
_THRICE = re.compile(r"(.{1,2000}?)\1\1", re.DOTALL)


def pack(value: Any) -> Any:
    """The same JSON, with each long text or list in it as `[chunk, times]` parts."""
    if isinstance(value, dict):
        return {key: pack(item) for key, item in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return list(map(pack, value))
    if not isinstance(value, str | list) or len(value) < _SHORTEST_PACKED:
        return value
    parts: list[list[Any]] = []
    for start, size, times in _runs(value if isinstance(value, str) else _as_text(value)):
        part = [value[start : start + size], times]
        if times > 1 and isinstance(value, list) and isinstance(value[0], list):
            part.append(value[start + size][0] - value[start][0])
        parts.append(part)
    return {_KEY: parts} if any(part[1] > 1 for part in parts) else value


def unpack(value: Any) -> Any:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return list(map(unpack, value))
    if not isinstance(value, dict):
        return value
    if _KEY not in value:
        return {key: unpack(item) for key, item in value.items()}
    parts = value[_KEY]
    if sum(len(part[0]) * part[1] for part in parts) > _MOST_ITEMS:
        raise InputError(f"An oracle repeats to over {_MOST_ITEMS:,} items. Generate it again.")
    if isinstance(parts[0][0], str):
        return "".join(chunk * times for chunk, times in parts)
    items: list[Any] = []
    for chunk, times, *step in parts:
        if step:
            items += ([at + n * step[0] for at in span] for n in range(times) for span in chunk)
        else:
            items += chunk * times
    return items


def _as_text(items: list[Any]) -> str:
    """A character for each distinct item. Spans are alike if they advance alike."""
    if isinstance(items[0], list):
        starts = [0, *(span[0] for span in items)]
        items = [
            (span[0] - before, *(at - span[0] for at in span))
            for span, before in zip(items, starts, strict=False)
        ]
    numbers: dict[Any, int] = {}
    return "".join(chr(numbers.setdefault(item, len(numbers))) for item in items)


def _runs(text: str) -> Iterator[tuple[int, int, int]]:
    """`(start, size, times)` of each part."""
    done = position = 0
    while match := _THRICE.search(text, position):
        chunk, start, end = match[1], match.start(), match.end()
        while text.startswith(chunk, end):
            end += len(chunk)
        position = start + 1
        if end - start >= _SHORTEST_RUN:
            if done < start:
                yield done, start - done, 1
            yield start, len(chunk), (end - start) // len(chunk)
            done = position = end
    if done < len(text):
        yield done, len(text) - done, 1

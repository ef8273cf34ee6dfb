"""Telling a reply from noise, and a well-formed reply from a malformed one."""

import re
import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import Any

from tokcert.adapter import PROTOCOL
from tokcert.protocol.host import from_json

Message = dict[str, Any]

_ANSWER_KEYS = frozenset(("ids", "texts", "pieces", "formats", "unsupported"))
_REPLY_START = re.compile(rb'\s*\{\s*"(id"\s*:\s*"?\d+"?\s*,\s*")?(ids|texts|pieces)"\s*:')
_LONGEST_MESSAGE = 500


class AdapterError(Exception):
    """A request got no usable answer."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(kind, message)
        self.kind = kind
        """`error`, `unsupported`, `malformed`, `crash` or `timeout`."""
        self.message = message[:_LONGEST_MESSAGE].encode("utf-8", "backslashreplace").decode()

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"


@dataclass(frozen=True)
class Implementation:
    name: str
    version: str
    formats: list[str]
    features: list[str]
    offset_unit: str = "scalar"


def read_line(line: bytes, request_id: int) -> Message | AdapterError | None:
    """The reply on a line of stdout, what is wrong with it, or None for noise."""
    # A progress note with no line end may precede the reply.
    start = line.find(b"{")
    if start < 0:
        return None
    try:
        reply = from_json(line[start:])
    except (ValueError, RecursionError) as error:
        if _REPLY_START.match(line):
            return AdapterError("malformed", f"the reply is not one line of UTF-8 JSON ({error})")
        return None
    if type(reply.get("id")) in (int, float) and reply["id"] == request_id:
        return dict(reply)
    if start == 0 and (reply.keys() & _ANSWER_KEYS or reply.keys() in ({"id"}, {"id", "error"})):
        return AdapterError(
            "malformed", f"the reply's id is {_shown(reply.get('id'))}, not the request's"
        )
    return None


def raise_refusal(reply: Message) -> None:
    for kind in ("error", "unsupported"):
        if reply.get(kind) is not None:
            why = reply[kind]
            raise AdapterError(kind, why if isinstance(why, str) else _shown(why))


def read_hello(reply: Message) -> Implementation:
    if reply.get("protocol") != PROTOCOL:
        raise AdapterError(
            "malformed", f"`protocol` is {_shown(reply.get('protocol'))}, not {PROTOCOL}"
        )
    name, version = reply.get("name"), reply.get("version")
    # Go and Java write an empty list as null.
    formats, features = reply.get("formats") or [], reply.get("features") or []
    if not _all_of(str, [name, version]):
        raise AdapterError("malformed", "`name` and `version` must be strings")
    if not _lists_of(str)([formats, features]):
        raise AdapterError("malformed", "`formats` and `features` must be lists of strings")
    unit = reply.get("offset_unit")
    if "offsets" not in features:
        unit = "scalar"
    elif unit not in ("scalar", "utf8", "utf16"):
        raise AdapterError("malformed", "with offsets, `offset_unit` must be scalar, utf8 or utf16")
    return Implementation(str(name), str(version), formats, features, str(unit))


def input_key(request: Message) -> str:
    return "ids" if request["op"] == "decode" else "texts"


def answer_keys(request: Message) -> list[str]:
    if request["op"] == "encode":
        return ["ids", *request.get("want", [])]
    return ["pieces" if request["op"] == "pre_tokenize" else "texts"]


def read_answers(request: Message, reply: Message) -> dict[str, list[Any]]:
    """Each key that the request asked for, with one answer per input."""
    count = len(request[input_key(request)])
    for key in answer_keys(request):
        column = reply.get(key)
        fits, shape = _SHAPES[key]
        if not isinstance(column, list):
            raise AdapterError("malformed", f"the reply has no list `{key}`")
        if not fits(column):
            raise AdapterError("malformed", f"`{key}` must hold {shape} for each input, never null")
        if len(column) != count:
            raise AdapterError("malformed", f"`{key}` has {len(column)} answers for {count} inputs")
    return {key: reply[key] for key in answer_keys(request)}


def _shown(value: Any) -> str:
    """Unlike `repr`, this survives any depth of nesting."""
    shortener = reprlib.Repr()
    shortener.maxstring = _LONGEST_MESSAGE
    return shortener.repr(value)


def _all_of(kind: type, values: Any) -> bool:
    return set(map(type, values)) <= {kind}


def _lists_of(kind: type) -> Callable[[list[Any]], bool]:
    return lambda rows: _all_of(list, rows) and _all_of(kind, chain.from_iterable(rows))


def _lists_of_spans(rows: list[Any]) -> bool:
    return _all_of(list, rows) and all(
        _lists_of(int)(row) and set(map(len, row)) <= {2} for row in rows
    )


_INTEGERS = (_lists_of(int), "a list of integers")
_STRINGS = (_lists_of(str), "a list of strings")
_SHAPES: dict[str, tuple[Callable[[list[Any]], bool], str]] = {
    "ids": _INTEGERS,
    "type_ids": _INTEGERS,
    "attention_mask": _INTEGERS,
    "tokens": _STRINGS,
    "pieces": _STRINGS,
    "offsets": (_lists_of_spans, "a list of [start, end]"),
    "texts": (lambda column: _all_of(str, column), "a string"),
}

"""Asking a loaded model for an answer, in the shape that an oracle stores."""

from typing import Any

from tokcert.protocol.operations import Answer
from tokcert.suite.groups import Group
from tokcert.suite.loaded import LoadedModel
from tokcert.suite.records import Record


def answer_to(record: Record, group: Group, loaded: LoadedModel) -> Answer:
    want = group.want if group.operation.optional_outputs else ()
    reply = loaded.ask(**group.request([record], want))
    return {one.name: _as_json(reply[one.reply_key][0]) for one in group.operation.outputs(want)}


def _as_json(value: Any) -> Any:
    """A library may give tuples, which never equal the lists that are read from a file."""
    if isinstance(value, list | tuple):
        return [list(item) if isinstance(item, tuple) else item for item in value]
    return value

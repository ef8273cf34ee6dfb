"""Asking a loaded adapter for a group's answers, in the shape that an oracle stores."""

from collections.abc import Sequence

from tokcert.suite.groups import Group, Record
from tokcert_generator.authorities.loaded import LoadedModel


def answers_of(loaded: LoadedModel, group: Group, records: Sequence[Record]) -> list[Record]:
    return [_answer(loaded, group, record) for record in records]


def _answer(loaded: LoadedModel, group: Group, record: Record) -> Record:
    reply = loaded.ask(**group.request([record], group.want))
    if group.op == "decode":
        return {"decoded": reply["texts"][0]}
    answer = {key: list(reply[key][0]) for key in ("ids", *group.want)}
    if "offsets" in answer:
        answer["offsets"] = [list(span) for span in answer["offsets"]]
    return answer

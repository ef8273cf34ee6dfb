"""Holding upstream's answers against what a case claims."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tokcert.formats.vocabulary import Vocabulary
from tokcert.protocol.operations import InputKind, operation_giving
from tokcert.suite.groups import Group
from tokcert.suite.loaded import LoadedModel
from tokcert.suite.records import Record
from tokcert_generator.authorities.answers import answer_to
from tokcert_generator.spec.cases import Input

_LONGEST_SHOWN = 200


def contradictions(
    one: Input, record: Record, group: Group, upstream: LoadedModel, vocabulary: Vocabulary
) -> Iterator[str]:
    def upstream_gives(output: str, asked: Record) -> Any:
        operation = operation_giving(output)
        if operation.input_kind is InputKind.IDS:
            asked = Record(asked.token_ids)
        want = [] if output == operation.output.name else [output]
        return answer_to(asked, replace(group, op=operation.name, want=want), upstream)[output]

    tokens = vocabulary.spell(record.token_ids)
    encoded = Record(one.text, one.pair, answer={"ids": record.token_ids})
    for kind, claimed in one.claim.items():
        found: Any = tokens
        if kind in ("same_as", "differs_from"):
            is_same = upstream_gives("ids", Record(claimed, one.pair)) == record.token_ids
            holds = is_same == (kind == "same_as")
        else:
            if kind == "count":
                found = len(tokens)
            elif kind != "tokens":
                found = upstream_gives(kind, encoded)
            holds = found == claimed
        if not holds:
            shown = _shown(one.text if one.pieces is None else one.pieces)
            claim = f"{kind} = {_shown(claimed)}"
            yield f"claims {claim} for {shown}, but upstream gives {_shown(found)}"


def _shown(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) < _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."

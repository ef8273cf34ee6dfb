"""Holding upstream's answers against what a case claims."""

import json
from collections.abc import Iterator
from typing import Any

from tokcert.formats.vocabulary import Vocabulary
from tokcert.suite.groups import Group, Record
from tokcert_generator.authorities.loaded import LoadedModel
from tokcert_generator.spec.cases import Input

_LONGEST_SHOWN = 200


def contradictions(
    one: Input, record: Record, group: Group, upstream: LoadedModel, vocabulary: Vocabulary
) -> Iterator[str]:
    def ask(text: str, key: str = "ids") -> Any:
        request = Group(group.case, group.model, "encode", add_special_tokens=special).request(
            [{**record, "text": text}], [] if key == "ids" else [key]
        )
        return json.loads(json.dumps(upstream.ask(**request)[key][0]))

    special = group.add_special_tokens
    tokens = vocabulary.spell(record["ids"])
    for kind, claimed in one.claim.items():
        found: Any = tokens
        if kind in ("same_as", "differs_from"):
            holds = (ask(claimed) == record["ids"]) == (kind == "same_as")
        else:
            if kind == "count":
                found = len(tokens)
            elif kind == "decoded":
                found = upstream.decode([record["ids"]], skip_special=group.skip_special_tokens)[0]
            elif kind != "tokens":
                found = ask(one.text, kind)
            holds = found == claimed
        if not holds:
            shown = _shown(one.text if one.pieces is None else one.pieces)
            claim = f"{kind} = {_shown(claimed)}"
            yield f"claims {claim} for {shown}, but upstream gives {_shown(found)}"


def _shown(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) < _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."

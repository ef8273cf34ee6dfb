"""Bugs in ports that read a tokenizer.json."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter

_BPE = ("json-bpe", "json-bpe-options")
_WORDPIECE = ("json-wordpiece", "json-wordpiece-options")


class Port(TokenizersAdapter):
    features: tuple[str, ...] = ()

    def hello(self) -> dict[str, Any]:
        declared = {"formats": ["tokenizer_json"], "features": list(self.features)}
        return {"name": type(self).__name__, "version": "1", "offset_unit": "scalar", **declared}


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for member in value:
            yield from _objects(member)


class MisreadsASection(Port):
    section: str

    def load(self, **request: Any) -> None:
        super().load(**request)
        document = json.loads(self.tokenizer.to_str())
        before = json.dumps(document[self.section])
        for component in _objects(document[self.section]):
            self.misread(component)
        if json.dumps(document[self.section]) != before:
            self.tokenizer = Tokenizer.from_str(json.dumps(document))

    def misread(self, component: dict[str, Any]) -> None:
        raise NotImplementedError


class StripsBesideEverySpecialToken(MisreadsASection):
    labels = ("0232.segments", "0232.lstrip", "0232.rstrip")
    profiles = _BPE
    features = ("added_tokens",)
    section = "added_tokens"

    def misread(self, component: dict[str, Any]) -> None:
        if component["special"]:
            component["lstrip"] = component["rstrip"] = True


class ReadsIndividualDigitsInCamelCase(MisreadsASection):
    labels = ("0223.digits",)
    profiles = _BPE
    section = "pre_tokenizer"

    def misread(self, component: dict[str, Any]) -> None:
        if component.get("type") == "Digits":
            component["individual_digits"] = component.get("individualDigits", False)


class TruncatesOneTokenShort(MisreadsASection):
    labels = ("0234.truncates", "0234.leaves-room")
    profiles = _WORDPIECE
    features = ("special_tokens",)
    section = "truncation"

    def misread(self, component: dict[str, Any]) -> None:
        if component["max_length"] > 3:
            component["max_length"] -= 1
            component["stride"] = 0


class SwitchesTypeAtTheSeparator(Port):
    """The separator between a pair's texts gets the second text's type id."""

    labels = ("0233.type-ids", "0233.bert")
    profiles = _WORDPIECE
    features = ("special_tokens", "pairs", "type_ids")

    def encode(self, **request: Any) -> dict[str, Any]:
        reply = super().encode(**request)
        if request.get("pairs") and request["add_special_tokens"]:
            for types in reply.get("type_ids", ()):
                if 1 in types and types.index(1) > 0:
                    types[types.index(1) - 1] = 1
        return reply


class GivesEachPieceItsWordsOffsets(Port):
    labels = ("0236.spans",)
    profiles = _WORDPIECE
    features = ("offsets",)

    def encode(self, **request: Any) -> dict[str, Any]:
        reply = super().encode(**request)
        if "offsets" in reply:
            encodings = (
                self.tokenizer.encode(t, add_special_tokens=False) for t in request["texts"]
            )
            reply["offsets"] = [
                [
                    span if word is None else one.word_to_chars(word)
                    for word, span in zip(one.word_ids, one.offsets, strict=True)
                ]
                for one in encodings
            ]
        return reply


class AnswersABatchInOrderOfLength(Port):
    """It sorts a large batch for speed, and does not put the answers back in order."""

    labels = ("state",)
    profiles = _WORDPIECE

    def encode(self, *, texts: list[str], **request: Any) -> dict[str, Any]:
        return super().encode(texts=sorted(texts, key=len) if len(texts) > 8 else texts, **request)


class ParsesAtMostOneMebibyte(Port):
    labels = ("refusal",)
    profiles = _WORDPIECE

    def load(self, **request: Any) -> None:
        if Path(request["path"]).stat().st_size > 1 << 20:
            raise ValueError("the document exceeds the maximum allowed length")
        super().load(**request)

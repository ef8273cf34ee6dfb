"""A model's pipeline, section by section, so that two can be held against each other."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from sentencepiece import sentencepiece_model_pb2 as schema
from tokenizers import Tokenizer

from tokcert.suite.model import Model
from tokcert_generator.formats.components import json_steps

_STEP_SECTIONS = ("normalizer", "pre_tokenizer", "post_processor", "decoder")
_CHOICES = ("behavior", "prepend_scheme")
_MODEL_SWITCHES = ("byte_fallback", "fuse_unk", "ignore_merges", "end_of_word_suffix")
_SPACE_FLAGS = ("add_dummy_prefix", "remove_extra_whitespaces", "escape_whitespaces")
_NO_MODEL = {"type": "WordLevel", "vocab": {}, "unk_token": ""}


class Step(NamedTuple):
    section: str
    kind: str
    switches: tuple[Any, ...] = ()
    """The settings that decide which of the step's rules hold."""


def steps_of(model: Model, content: bytes) -> set[Step]:
    """Comparable between models of one format."""
    if model.format == "sentencepiece":
        return set(_of_proto(model, schema.ModelProto.FromString(content)))
    if model.format == "tokenizer_json":
        return set(_of_json(json.loads(content)))
    kind = "+".join(model.components)
    return {
        *(Step(section, kind, _switches(model.options)) for section in _STEP_SECTIONS[:2]),
        *(Step(section, model.format) for section in ("model", "decoder")),
        *_added(model.options["added_tokens"]),
    }


def _of_proto(model: Model, proto: Any) -> Iterator[Step]:
    spaces = [getattr(proto.normalizer_spec, flag) for flag in _SPACE_FLAGS]
    trainer = proto.trainer_spec
    switches = (*spaces, trainer.treat_whitespace_as_suffix, "Precompiled" in model.components)
    yield Step("normalizer", "SentencePiece", switches)
    yield Step("decoder", "SentencePiece", (*spaces, trainer.byte_fallback))
    yield Step("model", str(trainer.model_type), (trainer.byte_fallback,))


def _of_json(document: dict[str, Any]) -> Iterator[Step]:
    # Upstream writes the steps back with their defaults filled in and older spellings replaced.
    sections = {section: document.get(section) for section in _STEP_SECTIONS}
    spelled = json.loads(Tokenizer.from_str(json.dumps(sections | {"model": _NO_MODEL})).to_str())
    for section in _STEP_SECTIONS:
        for step in json_steps(spelled, section):
            if step["type"] == "BertNormalizer" and step["strip_accents"] is None:
                step["strip_accents"] = step["lowercase"]
            yield Step(section, step["type"], _switches(step))
    for model in json_steps(document, "model"):
        yield Step("model", model["type"], tuple(bool(model.get(key)) for key in _MODEL_SWITCHES))
    yield from (Step("limits", key) for key in ("truncation", "padding") if document.get(key))
    yield from _added(document.get("added_tokens") or [])


def _added(entries: list[dict[str, Any]]) -> Iterator[Step]:
    return (Step("added_tokens", entry["content"], _switches(entry)) for entry in entries)


def _switches(step: dict[str, Any]) -> tuple[Any, ...]:
    return tuple(
        sorted(item for item in step.items() if type(item[1]) is bool or item[0] in _CHOICES)
    )

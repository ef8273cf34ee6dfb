"""The steps of a model's pipeline, by their tokenizer.json names."""

import json
from collections.abc import Iterator
from typing import Any

from google.protobuf.message import DecodeError
from sentencepiece import sentencepiece_model_pb2 as schema

_SECTIONS = ("normalizer", "pre_tokenizer", "model")
_SEQUENCE_KEYS = ("normalizers", "pretokenizers", "processors", "decoders")


def components(model_format: str, content: bytes, options: dict[str, Any]) -> list[str]:
    """What can change plain ids. Empty for a file that cannot be read."""
    if model_format == "vocab_merges":
        return ["BPE", "ByteLevel"]
    if model_format == "vocab_txt":
        if options["basic_tokenization"]:
            return ["BertNormalizer", "BertPreTokenizer", "WordPiece"]
        return ["Lowercase"] * options["lowercase"] + ["Whitespace", "WordPiece"]
    try:
        names = _of_proto(content) if model_format == "sentencepiece" else _of_json(content)
        return sorted(set(names))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, DecodeError):
        return []


def _of_proto(content: bytes) -> Iterator[str]:
    model = schema.ModelProto.FromString(content)
    kind = schema.TrainerSpec.ModelType.Name(model.trainer_spec.model_type)
    yield kind if kind == "BPE" else kind.title()
    yield "SentencePiece"
    if model.normalizer_spec.precompiled_charsmap:
        yield "Precompiled"


def _of_json(content: bytes) -> Iterator[str]:
    document = json.loads(content)
    yield from (step["type"] for section in _SECTIONS for step in json_steps(document, section))
    yield from (section for section in ("truncation", "padding") if document.get(section))


def json_steps(document: dict[str, Any], section: str) -> Iterator[dict[str, Any]]:
    """The steps in one section of a tokenizer.json, with each Sequence opened."""
    pending = [document.get(section)]
    while pending:
        if step := pending.pop():
            pending += (inner for key in _SEQUENCE_KEYS for inner in step.get(key, []))
            if section == "model" and "type" not in step:
                yield step | {"type": _model_type(step)}
            elif step.get("type", "Sequence") != "Sequence":
                yield step | {"type": str(step["type"])}


def _model_type(model: dict[str, Any]) -> str:
    """Older files leave the type out, and it shows in the other fields."""
    if "merges" in model:
        return "BPE"
    if isinstance(model["vocab"], list):
        return "Unigram"
    return "WordPiece" if "max_input_chars_per_word" in model else "WordLevel"

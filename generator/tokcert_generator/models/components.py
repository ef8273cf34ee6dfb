"""The steps of a model's pipeline, by their tokenizer.json names."""

import json
from collections.abc import Iterator
from typing import Any

from google.protobuf.message import DecodeError
from sentencepiece import sentencepiece_model_pb2 as schema

_SECTIONS = ("normalizer", "pre_tokenizer", "model")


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
    model = document["model"]
    if "type" not in model:
        # Older files leave the type out, and it shows in the other fields.
        is_word_piece = "max_input_chars_per_word" in model
        unmerged = "WordPiece" if is_word_piece else "WordLevel"
        guess = "Unigram" if isinstance(model["vocab"], list) else unmerged
        model["type"] = "BPE" if "merges" in model else guess
    pending = [document.get(section) for section in _SECTIONS]
    while pending:
        if step := pending.pop():
            pending += step.get("normalizers", []) + step.get("pretokenizers", [])
            if step.get("type", "Sequence") != "Sequence":
                yield str(step["type"])
    yield from (section for section in ("truncation", "padding") if document.get(section))

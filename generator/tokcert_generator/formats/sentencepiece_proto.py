"""SentencePiece .model files and character maps, built with upstream's own tools."""

import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message import DecodeError
from sentencepiece import SentencePieceNormalizer, set_min_log_level
from sentencepiece import sentencepiece_model_pb2 as schema

from tokcert_generator.spec.entries import vocabulary_entries

_ERRORS_ONLY = 2


def parse(content: bytes) -> Any:
    try:
        return schema.ModelProto.FromString(content)
    except DecodeError as error:
        raise ValueError(error) from None


def model_proto(table: dict[str, Any]) -> bytes:
    model = schema.ModelProto()
    for token, score, kind in vocabulary_entries(table):
        model.pieces.add(piece=token, score=score, type=kind.upper())
    try:
        ParseDict(table.get("trainer", {}), model.trainer_spec)
        ParseDict({"name": "identity"} | table.get("normalizer", {}), model.normalizer_spec)
    except ParseError as error:
        raise ValueError(error) from None
    if charsmap := table.get("charsmap"):
        model.normalizer_spec.name = charsmap if isinstance(charsmap, str) else "user_defined"
        model.normalizer_spec.precompiled_charsmap = compile_charsmap(charsmap)
    if rules := table.get("denormalizer"):
        flags = ("add_dummy_prefix", "remove_extra_whitespaces", "escape_whitespaces")
        ParseDict({"name": "user_defined"} | dict.fromkeys(flags, False), model.denormalizer_spec)
        model.denormalizer_spec.precompiled_charsmap = compile_charsmap(rules)
    return bytes(model.SerializeToString(deterministic=True))


def compile_charsmap(declared: str | dict[str, str]) -> bytes:
    if isinstance(declared, str):
        return _compiled(rule_name=declared)
    with tempfile.TemporaryDirectory() as folder:
        rules = Path(folder, "rules.tsv")
        rules.write_text("".join(f"{_hex(old)}\t{_hex(new)}\n" for old, new in declared.items()))
        return _compiled.__wrapped__(rule_tsv=str(rules))


@cache
def _compiled(**source: str) -> bytes:
    set_min_log_level(_ERRORS_ONLY)
    spec = SentencePieceNormalizer(**source).serialized_normalizer_spec()
    return bytes(schema.NormalizerSpec.FromString(spec).precompiled_charsmap)


def _hex(text: str) -> str:
    return " ".join(f"{ord(character):X}" for character in text)

"""Reading a tokenizer.json, and refusing a broken one."""

import json
import re
from collections.abc import Callable
from typing import Any

from tokcert.faults.catalogue.json_helpers import altered, reading
from tokcert.faults.fault import Step, fault
from tokcert_reference.errors import ModelError
from tokcert_reference.steps import normal_forms

_MODEL = "formats.json_models.model"


def _or_else(right: Step, fallback: Callable[..., Any]) -> Step:
    """A reader that carries on where it should refuse."""

    def read(*arguments: Any) -> Any:
        try:
            return right(*arguments)
        except ModelError:
            return fallback(*arguments)

    return read


@fault(
    "0230.model-type-inferred",
    "formats.json_models.possible_types",
    invisible_on={"json-bpe": "These models are BPE."},
)
def untyped_model_read_as_bpe(right: Step) -> Step:
    """A model with no `type` is taken for BPE. Tell it by its fields: merges, a list as vocab, or
    continuing_subword_prefix with max_input_chars_per_word."""
    return lambda node: ["BPE"]


@fault("0230.defaults", "formats.json_steps.byte_level_pre_tokenizer")
def missing_use_regex_is_false(right: Step) -> Step:
    """A ByteLevel pre-tokenizer that leaves out use_regex does not cut. The default is true."""
    return reading(right, lambda fields: {"use_regex": fields.get("use_regex", False)})


@fault("0230.defaults", "formats.json_steps.metaspace_options")
def missing_metaspace_split_is_false(right: Step) -> Step:
    """A Metaspace that leaves out `split` does not cut. The default is true."""
    return reading(right, lambda fields: {"split": fields.get("split", False)})


@fault("0230.escapes", "formats.json_values.parse")
def escaped_surrogates_not_paired(right: Step) -> Step:
    """Each half of an escaped surrogate pair in the JSON is decoded by itself. Join the two into
    one code point."""
    half = re.compile(rb"(\\\\)|\\u[dD][89a-fA-F]..")
    return lambda data: right(half.sub(lambda match: match[1] or rb"\ufffd", data))


@fault("0230.exact-keys", _MODEL)
def canonically_equal_keys_collide(right: Step) -> Step:
    """Vocabulary entries that are canonically equal share an id, as Swift's `String` keys do. Key
    the vocabulary by bytes or code points."""
    nfc = normal_forms.Composed()

    def read(node: Any) -> Any:
        model = right(node)
        keys = {token: token if token.isascii() else nfc.normalize(token) for token in model.vocab}
        last = {key: model.vocab[token] for token, key in keys.items()}
        vocab = {token: last[key] for token, key in keys.items()}
        return altered(model, vocab=vocab, entries=model.entries)

    return read


@fault("0230.ids-as-written", _MODEL)
def json_ids_by_position(right: Step) -> Step:
    """A token's id is taken from its place in the vocabulary object. Use its value."""

    def renumber(fields: dict[str, Any]) -> dict[str, Any]:
        if isinstance(fields["vocab"], list):
            return {}
        return {"vocab": {token: id for id, token in enumerate(fields["vocab"])}}

    return reading(right, renumber)


@fault(
    "0230.any-layout",
    "formats.json_values.read_float",
    invisible_on={"json-bpe": "BPE has no scores."},
)
def score_exponent_ignored(right: Step) -> Step:
    """A score such as `-25e-1` is read without its exponent. Accept every JSON number."""
    return lambda literal: right(literal.lower().partition(b"e")[0])


@fault("0231.malformed", "formats.json_values.parse")
def text_after_json_ignored(right: Step) -> Step:
    """The reader stops after the first JSON value, as a streaming decoder does. Refuse a file in
    which anything but whitespace follows."""
    decoder = json.JSONDecoder(parse_float=str.encode)
    return _or_else(right, lambda data: decoder.raw_decode(data.decode())[0])


@fault("0231.unknown-component", "formats.json_steps.normalizer")
def unknown_normalizer_skipped(right: Step) -> Step:
    """A normalizer of an unknown type is skipped, which gives wrong ids with no warning. Refuse
    the file."""
    nothing = {"type": "Sequence", "normalizers": []}
    return _or_else(right, reading(right, lambda fields: nothing))


@fault("0231.inconsistent-model", "formats.json_models.bpe")
def json_merge_outside_vocabulary_skipped(right: Step) -> Step:
    """A merge whose parts or result the vocabulary lacks is passed over. Refuse the file."""

    def known_merges(fields: dict[str, Any]) -> dict[str, Any]:
        vocab = fields["vocab"].keys()
        return {"merges": [row for row in fields["merges"] if vocab >= {*row, "".join(row)}]}

    return _or_else(right, reading(right, known_merges))

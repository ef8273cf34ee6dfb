"""The post-processor, truncation and padding of a tokenizer.json."""

from tokcert_reference.formats import json_steps
from tokcert_reference.formats.json_values import Node
from tokcert_reference.rules import implements
from tokcert_reference.steps import lengths, post_processors
from tokcert_reference.steps.post_processors import PostProcessor, Slot
from tokcert_reference.text.tokens import Token

_TYPES = ("BertProcessing", "ByteLevel", "RobertaProcessing", "Sequence", "TemplateProcessing")


def post_processor(node: Node) -> PostProcessor:
    kind = post_processor_type(node)
    if kind == "RobertaProcessing":
        trim = trimmer(node["trim_offsets"].flag(), node["add_prefix_space"].flag())
        return post_processors.RobertaProcessing(marker(node["cls"]), marker(node["sep"]), trim)
    if kind == "BertProcessing":
        return post_processors.BertProcessing(marker(node["cls"]), marker(node["sep"]))
    if kind == "ByteLevel":
        add_prefix_space, trim_offsets, _ = json_steps.byte_level_options(node)
        return trimmer(trim_offsets, add_prefix_space)
    if kind == "Sequence":
        return post_processors.Sequence(map(post_processor, node["processors"].items()))
    table = node["special_tokens"]
    return post_processors.TemplateProcessing(
        [*map(slot, node["single"].items())],
        [*map(slot, node["pair"].items())],
        {name: special_tokens(table[name]) for name in table.fields()},
    )


def post_processor_type(node: Node) -> str:
    """Fields count before the type: a RobertaProcessing without its flags is BERT's."""
    fields = node.fields()
    if {"cls", "sep"} <= fields.keys():
        flags = (fields.get("trim_offsets"), fields.get("add_prefix_space"))
        return "RobertaProcessing" if all(type(f) is bool for f in flags) else "BertProcessing"
    if {"single", "pair", "special_tokens"} <= fields.keys():
        return "TemplateProcessing"
    return node["type"].choice(_TYPES)


def trimmer(trim_offsets: bool, add_prefix_space: bool) -> PostProcessor:
    if not trim_offsets:
        return PostProcessor()
    return post_processors.TrimOffsets(add_prefix_space=add_prefix_space)


@implements("0236.inserted")
def marker(node: Node) -> Token:
    text, id = node.items(2)
    return Token(id.id(), text.text())


def slot(node: Node) -> Slot:
    kind, fields = node.variant("Sequence", "SpecialToken")
    if kind == "Sequence":
        return Slot("AB".index(fields["id"].choice(("A", "B"))), fields["type_id"].id())
    return Slot(fields["id"].text(), fields["type_id"].id())


@implements("0236.inserted")
def special_tokens(node: Node) -> list[Token]:
    """The ids are the file's own, whatever the vocabulary says."""
    node["id"].text()
    texts = dict(enumerate(item.text() for item in node["tokens"].items()))
    return [Token(id.id(), texts.get(index, "")) for index, id in enumerate(node["ids"].items())]


@implements("0234.truncates")
def truncation(node: Node) -> lengths.Truncation:
    return lengths.Truncation(
        max_length=node["max_length"].size(),
        strategy=node["strategy"].choice(lengths.STRATEGIES),
        stride=node["stride"].size(),
        direction=node.get("direction", "Right").choice(lengths.DIRECTIONS),
    )


def padding(node: Node) -> lengths.Padding:
    strategy, most = node["strategy"], node.limits.max_padding
    is_fixed = strategy.value != "BatchLongest"
    return lengths.Padding(
        length=strategy.variant("Fixed")[1].size(most) if is_fixed else None,
        multiple=node.optional("pad_to_multiple_of", 0).size(most),
        direction=node["direction"].choice(lengths.DIRECTIONS),
        id=node["pad_id"].id(),
        type_id=node["pad_type_id"].id(),
        token=node["pad_token"].text(),
    )

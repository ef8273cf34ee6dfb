"""tokenizer.json: a whole pipeline in one file."""

from collections.abc import Callable
from typing import TypeVar

from tokcert_reference import loading
from tokcert_reference.formats import json_finishing, json_models, json_steps, json_values
from tokcert_reference.formats.json_values import Node
from tokcert_reference.loading import DEFAULT_LIMITS, LoadLimits, Source
from tokcert_reference.pipeline import Tokenizer
from tokcert_reference.rules import implements
from tokcert_reference.steps.added_tokens import AddedToken

Part = TypeVar("Part")

VERSIONS = ("1.0",)
KEYS = (
    *("version", "truncation", "padding", "added_tokens", "normalizer"),
    *("pre_tokenizer", "post_processor", "decoder", "model"),
)


def load_tokenizer_json(source: Source, limits: LoadLimits = DEFAULT_LIMITS) -> Tokenizer:
    with loading.reading(source, limits) as data:
        return tokenizer(Node(json_values.parse(data), limits))


@implements("0230.defaults", "0231.unknown-component")
def tokenizer(root: Node) -> Tokenizer:
    def part(key: str, read: Callable[[Node], Part]) -> Part | None:
        return read(root[key]) if root.optional(key) else None

    model = root["model"]
    check_header(root)
    return Tokenizer(
        json_models.model(model),
        added_tokens=added_tokens(root.get("added_tokens", [])),
        normalizer=part("normalizer", json_steps.normalizer),
        pre_tokenizer=part("pre_tokenizer", json_steps.pre_tokenizer),
        post_processor=part("post_processor", json_finishing.post_processor),
        decoder=part("decoder", json_steps.decoder),
        truncation=part("truncation", json_finishing.truncation),
        padding=part("padding", json_finishing.padding),
    )


def check_header(root: Node) -> None:
    """Upstream passes over an unknown key anywhere but here."""
    root.get("version", VERSIONS[0]).choice(VERSIONS)
    for key in root.fields():
        if key not in KEYS:
            raise root.error(f"has the unknown key {key!r}: the keys are {', '.join(KEYS)}")


def added_tokens(node: Node) -> list[AddedToken]:
    node.limits.check_count(len(node.expect(list, "an array")))
    tokens = [*map(added_token, node.items())]
    node.limits.check_tokens(token.content for token in tokens)
    return tokens


def added_token(node: Node) -> AddedToken:
    node["id"].id()  # required, and then ignored
    return AddedToken(
        node["content"].text(),
        single_word=node["single_word"].flag(),
        lstrip=node["lstrip"].flag(),
        rstrip=node["rstrip"].flag(),
        normalized=node["normalized"].flag(),
        special=node["special"].flag(),
    )

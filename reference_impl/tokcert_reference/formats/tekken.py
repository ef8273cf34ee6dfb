"""Mistral's tekken.json: ranks as tiktoken has them, after a block of special ids."""

from base64 import b64decode
from collections.abc import Iterable
from itertools import groupby

from tokcert_reference import loading
from tokcert_reference.errors import InputError, ModelError
from tokcert_reference.formats import json_values
from tokcert_reference.formats.json_values import Node
from tokcert_reference.loading import DEFAULT_LIMITS, LoadLimits, Source
from tokcert_reference.ranks import RankTokenizer
from tokcert_reference.rules import implements

UNLISTED_SPECIAL_TOKENS = (
    *("<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]"),
    *("[TOOL_RESULTS]", "[/TOOL_RESULTS]", "[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]"),
    *("[IMG_END]", "[PREFIX]", "[MIDDLE]", "[SUFFIX]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]"),
    "[TOOL_CONTENT]",
)


class TekkenTokenizer:
    def __init__(self, ranks: RankTokenizer, special_tokens: list[str]) -> None:
        self.ranks, self.special_tokens = ranks, special_tokens

    @implements("0257.special-ids-first", "0257.special-tokens-are-text")
    def encode_to_ids(self, text: str) -> list[int]:
        return [len(self.special_tokens) + rank for rank in self.ranks.encode_to_ids(text)]

    @implements("0253.ordinary-text")
    def with_literal_special_tokens(self) -> "TekkenTokenizer":
        return self

    @implements("0257.bos", "0254.always-added")
    def with_ends(self, ids: list[int]) -> list[int]:
        if "<s>" not in self.special_tokens:
            raise InputError("no special token is named <s>")
        return [self.special_tokens.index("<s>"), *ids]

    def decode(self, ids: Iterable[int], *, skip_special_tokens: bool = False) -> str:
        """Each stretch between special tokens is decoded by itself."""
        count, parts = len(self.special_tokens), []
        for is_special, stretch in groupby(ids, key=lambda id: 0 <= id < count):
            if not is_special:
                parts.append(self.ranks.decode(id - count for id in stretch))
            elif not skip_special_tokens:
                parts += (self.special_tokens[id] for id in stretch)
        return "".join(parts)


def load_tekken(source: Source, limits: LoadLimits = DEFAULT_LIMITS) -> TekkenTokenizer:
    with loading.reading(source, limits) as data:
        root = Node(json_values.parse(data), limits)
        special = special_tokens(root)
        ranks = read_ranks(entries_in_use(root, len(special)))
        return TekkenTokenizer(RankTokenizer(ranks, root["config"]["pattern"].text(), {}), special)


@implements("0257.special-names")
def special_tokens(root: Node) -> list[str]:
    count = root["config"]["default_num_special_tokens"].id()
    root.limits.check_count(count)
    names = list(UNLISTED_SPECIAL_TOKENS)
    if root.optional("special_tokens"):
        names = [entry["token_str"].text() for entry in root["special_tokens"].items()]
    if len(names) > count:
        raise ModelError(f"it has {len(names):,} special tokens, and room for {count:,}")
    return names + [f"<SPECIAL_{id}>" for id in range(len(names), count)]


@implements("0257.cut-to-size")
def entries_in_use(root: Node, special_count: int) -> list[Node]:
    entries, size = list(root["vocab"].items()), root["config"]["default_vocab_size"].id()
    root.limits.check_count(len(entries))
    if not 0 <= size - special_count <= len(entries):
        raise ModelError(f"its default_vocab_size is {size:,}, which its tokens do not fill")
    return entries[: size - special_count]


def read_ranks(entries: list[Node]) -> dict[bytes, int]:
    ranks: dict[bytes, int] = {}
    for rank, entry in enumerate(entries):
        try:
            token = b64decode(entry["token_bytes"].text())
        except ValueError:
            raise entry.error("has token_bytes that are not base64") from None
        if entry["rank"].id() != rank or ranks.setdefault(token, rank) != rank:
            raise entry.error("is out of order, or repeats a token")
    return ranks

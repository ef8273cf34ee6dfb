"""vocab.json with merges.txt: GPT-2's byte-level BPE."""

from collections.abc import Iterable

from tokcert_reference import loading
from tokcert_reference.errors import ModelError
from tokcert_reference.formats import json_values
from tokcert_reference.formats.json_values import LARGEST_ID, Node
from tokcert_reference.loading import DEFAULT_LIMITS, LoadLimits, Source
from tokcert_reference.models.bpe import Bpe
from tokcert_reference.pipeline import Tokenizer
from tokcert_reference.rules import implements
from tokcert_reference.steps import byte_level
from tokcert_reference.steps.added_tokens import AddedToken

HEADER = "#version"


def load_vocab_merges(
    vocab_source: Source,
    merges_source: Source,
    limits: LoadLimits = DEFAULT_LIMITS,
    *,
    add_prefix_space: bool = False,
    added_tokens: Iterable[AddedToken] = (),
) -> Tokenizer:
    with loading.reading(vocab_source, limits) as data:
        vocab = read_vocab(Node(json_values.parse(data), limits))
    with loading.reading(merges_source, limits) as data:
        limits.check_count(data.count(b"\n"))
        model = Bpe(vocab, read_merges(split_lines(loading.utf8(data))))
    return Tokenizer(
        model,
        added_tokens=added_tokens,
        pre_tokenizer=byte_level.ByteLevelPreTokenizer(add_prefix_space=add_prefix_space),
        decoder=byte_level.ByteLevelDecoder(),
    )


@implements("0213.ids-as-written", "0213.malformed")
def read_vocab(node: Node) -> dict[str, int]:
    """Upstream passes over an entry that is not a number, and cuts an id to 32 bits."""
    node.limits.check_tokens(node.fields())
    return {
        token: id if type(id) is int and 0 <= id <= LARGEST_ID else node[token].size() & LARGEST_ID
        for token, id in node.fields().items()
        if type(id) in (int, bytes)
    }


@implements("0213.line-ends")
def split_lines(text: str) -> list[str]:
    return loading.lines(text)


@implements("0212.every-merge")
def read_merges(lines: list[str]) -> list[tuple[str, str]]:
    return [read_merge(line, n) for n, line in enumerate(lines, 1) if not is_header(line)]


@implements("0213.header")
def is_header(line: str) -> bool:
    """On any line. Any other line that starts with "#" is a merge."""
    return line.startswith(HEADER)


@implements("0213.malformed", "0231.inconsistent-model")
def read_merge(line: str, number: int) -> tuple[str, str]:
    parts = line.split(" ")
    if len(parts) != 2:
        raise ModelError(
            f"line {number} of the merges, {line[:60]!r}, is not two tokens and a space"
        )
    return parts[0], parts[1]

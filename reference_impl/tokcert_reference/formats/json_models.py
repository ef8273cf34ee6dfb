"""The `model` of a tokenizer.json."""

from tokcert_reference.errors import (
    MergeSizeError,
    MissingUnknownTokenError,
    ModelError,
    UnsupportedError,
)
from tokcert_reference.formats import vocab_merges
from tokcert_reference.formats.json_values import Node, read_float
from tokcert_reference.models.base import Model
from tokcert_reference.models.bpe import Bpe
from tokcert_reference.models.unigram import Unigram
from tokcert_reference.models.word_level import WordLevel
from tokcert_reference.models.wordpiece import WordPiece
from tokcert_reference.rules import implements


@implements("0231.unknown-component")
def model(node: Node) -> Model:
    readers = {"BPE": bpe, "WordPiece": wordpiece, "WordLevel": word_level, "Unigram": unigram}
    if "type" in node.fields():
        return readers[node["type"].choice(readers)](node)
    # An older file names no type, and upstream takes the first that reads.
    kinds = possible_types(node)
    for kind in kinds[:-1]:
        try:
            return readers[kind](node)
        except (MergeSizeError, MissingUnknownTokenError):
            raise
        except ModelError:
            continue
    return readers[kinds[-1]](node)


@implements("0230.model-type-inferred")
def possible_types(node: Node) -> list[str]:
    if isinstance(node["vocab"].value, list):
        return ["Unigram"]
    kinds = ["BPE"] if "merges" in node.fields() else []
    return [*kinds, "WordPiece", "WordLevel"] if node.optional("unk_token") else ["BPE"]


@implements("0230.defaults")
def bpe(node: Node) -> Model:
    dropout, unk_token = node.optional("dropout", 0), node.optional("unk_token")
    if not 0 <= dropout.number() <= 1:
        raise dropout.error("must be from 0 to 1")
    if dropout.number():
        raise UnsupportedError("the reference does not reproduce BPE dropout, which is random")
    return Bpe(
        node["vocab"].vocabulary(),
        merges(node["merges"]),
        unk_token=unk_token.text() if unk_token else None,
        prefix=node.optional("continuing_subword_prefix", "").text(),
        suffix=node.optional("end_of_word_suffix", "").text(),
        fuse_unk=node.optional("fuse_unk", False).flag(),
        byte_fallback=node.optional("byte_fallback", False).flag(),
        ignore_merges=node.optional("ignore_merges", False).flag(),
    )


@implements("0227.merge-spellings")
def merges(node: Node) -> list[tuple[str, str]]:
    """Either lines, as in a merges.txt, or pairs, whose tokens may hold a space."""
    rows = node.expect(list, "an array")
    node.limits.check_count(len(rows))
    if all(type(row) is str for row in rows):
        return vocab_merges.read_merges(rows)
    for index, row in enumerate(rows):
        if type(row) is not list or len(row) != 2 or not type(row[0]) is type(row[1]) is str:
            raise node.child(index, row).error("must be a pair of strings")
    return [(left, right) for left, right in rows]


def wordpiece(node: Node) -> Model:
    return WordPiece(
        node["vocab"].vocabulary(),
        node["unk_token"].text(),
        node["continuing_subword_prefix"].text(),
        node["max_input_chars_per_word"].size(),
    )


def word_level(node: Node) -> Model:
    return WordLevel(node["vocab"].vocabulary(), node["unk_token"].text())


@implements("0230.defaults")
def unigram(node: Node) -> Model:
    vocab, unk_id = node["vocab"], node.optional("unk_id")
    pieces, scores = [], []
    for index, row in enumerate(vocab.expect(list, "an array")):
        if type(row) is not list or len(row) != 2 or type(row[0]) is not str:
            raise vocab.child(index, row).error("must be a piece and its score")
        piece, score = row
        pieces.append(piece)
        is_float = type(score) is bytes  # For speed: a node is only needed to name a mistake.
        scores.append(read_float(score) if is_float else vocab.child(index, score).number())
    node.limits.check_tokens(pieces)
    byte_fallback = node.get("byte_fallback", False).flag()
    return Unigram(pieces, scores, unk_id.size() if unk_id else None, byte_fallback=byte_fallback)

"""The normalizer, pre-tokenizer and decoder of a tokenizer.json."""

import base64
from collections.abc import Callable, Mapping
from typing import TypeVar

from tokcert_reference.formats.json_values import Node
from tokcert_reference.regex import oniguruma, patterns
from tokcert_reference.rules import implements
from tokcert_reference.sentencepiece.character_map import CharacterMap
from tokcert_reference.steps import (
    bert,
    byte_level,
    decoders,
    metaspace,
    normal_forms,
    normalizers,
    pre_tokenizers,
    precompiled,
)

Step = TypeVar("Step")

# Upstream knows these by their fields, in this order, when the type is missing or unknown.
NORMALIZER_SHAPES = {
    "BertNormalizer": {"clean_text", "handle_chinese_chars", "lowercase"},
    "Strip": {"strip_left", "strip_right"},
    "Sequence": {"normalizers"},
    "Replace": {"pattern", "content"},
    "Prepend": {"prepend"},
}
DECODER_SHAPES = {
    "BPEDecoder": {"suffix"},
    "WordPiece": {"prefix", "cleanup"},
    "CTC": {"pad_token", "word_delimiter_token", "cleanup"},
    "Replace": {"pattern", "content"},
    "Strip": {"content", "start", "stop"},
}


@implements("0231.unknown-component")
def build(
    node: Node, builders: Mapping[str, Callable[[], Step]], shapes: Mapping[str, set[str]]
) -> Step:
    if str(node.optional("type").value) not in builders:
        for kind, fields in shapes.items():
            if fields <= node.fields().keys():
                return builders[kind]()
    return builders[node["type"].choice(builders)]()


@implements("0200.json-basic-tokenization")
def normalizer(node: Node) -> normalizers.Normalizer:
    builders: dict[str, Callable[[], normalizers.Normalizer]] = {
        "BertNormalizer": lambda: bert.BertNormalizer(
            clean_text=node["clean_text"].flag(),
            handle_chinese_chars=node["handle_chinese_chars"].flag(),
            strip_accents=strip.flag() if (strip := node.optional("strip_accents")) else None,
            lowercase=node["lowercase"].flag(),
        ),
        "ByteLevel": byte_level.ByteLevelNormalizer,
        "Lowercase": normalizers.Lowercase,
        "NFC": normal_forms.Composed,
        "NFD": normal_forms.Decomposed,
        "NFKC": lambda: normal_forms.Composed(compatibility=True),
        "NFKD": lambda: normal_forms.Decomposed(compatibility=True),
        "Nmt": normalizers.Nmt,
        "Precompiled": lambda: precompiled.Precompiled(character_map(node["precompiled_charsmap"])),
        "Prepend": lambda: normalizers.Prepend(node["prepend"].text()),
        "Replace": lambda: normalizers.Replace(pattern(node["pattern"]), node["content"].text()),
        "Sequence": lambda: normalizers.Sequence(map(normalizer, node["normalizers"].items())),
        "Strip": lambda: normalizers.Strip(
            left=node["strip_left"].flag(), right=node["strip_right"].flag()
        ),
        "StripAccents": normalizers.StripAccents,
    }
    return build(node, builders, NORMALIZER_SHAPES)


@implements("0200.json-basic-tokenization")
def pre_tokenizer(node: Node) -> pre_tokenizers.PreTokenizer:
    builders: dict[str, Callable[[], pre_tokenizers.PreTokenizer]] = {
        "BertPreTokenizer": bert.pre_tokenizer,
        "ByteLevel": lambda: byte_level_pre_tokenizer(node),
        "CharDelimiterSplit": lambda: pre_tokenizers.char_delimiter_split(
            node["delimiter"].character()
        ),
        "Digits": lambda: pre_tokenizers.digits(individual=node["individual_digits"].flag()),
        "FixedLength": lambda: pre_tokenizers.fixed_length(fixed_length(node)),
        "Metaspace": lambda: metaspace.MetaspacePreTokenizer(*metaspace_options(node)),
        "Punctuation": lambda: pre_tokenizers.punctuation(
            node.get("behavior", "Isolated").choice(patterns.BEHAVIORS)
        ),
        "Sequence": lambda: pre_tokenizers.Sequence(
            map(pre_tokenizer, node["pretokenizers"].items())
        ),
        "Split": lambda: pre_tokenizers.Split(
            pattern(node["pattern"]),
            node["behavior"].choice(patterns.BEHAVIORS),
            invert=node["invert"].flag(),
        ),
        "UnicodeScripts": pre_tokenizers.UnicodeScripts,
        "Whitespace": pre_tokenizers.whitespace,
        "WhitespaceSplit": pre_tokenizers.whitespace_split,
    }
    return build(node, builders, {})


def decoder(node: Node) -> decoders.Decoder:
    builders: dict[str, Callable[[], decoders.Decoder]] = {
        "BPEDecoder": lambda: decoders.BpeDecoder(node["suffix"].text()),
        "ByteFallback": decoders.ByteFallback,
        "ByteLevel": lambda: byte_level_decoder(node),
        "CTC": lambda: decoders.Ctc(
            node["pad_token"].text(),
            node["word_delimiter_token"].text(),
            cleanup=node["cleanup"].flag(),
        ),
        "Fuse": decoders.Fuse,
        "Metaspace": lambda: metaspace.MetaspaceDecoder(*metaspace_options(node)[:2]),
        "Replace": lambda: decoders.Replace(pattern(node["pattern"]), node["content"].text()),
        "Sequence": lambda: decoders.Sequence(map(decoder, node["decoders"].items())),
        "Strip": lambda: decoders.Strip(
            node["content"].character(), node["start"].size(), node["stop"].size()
        ),
        "WordPiece": lambda: decoders.WordPieceDecoder(
            node["prefix"].text(), cleanup=node["cleanup"].flag()
        ),
    }
    return build(node, builders, DECODER_SHAPES)


@implements("0222.replace", "0224.pattern")
def pattern(node: Node) -> patterns.Pattern:
    kind, source = node.variant("String", "Regex")
    return (patterns.literal if kind == "String" else oniguruma.translate)(source.text())


def character_map(node: Node) -> CharacterMap:
    text = node.text().rstrip("=")
    try:
        blob = base64.b64decode(text + "=" * (-len(text) % 4), validate=True)
    except ValueError:
        raise node.error("is not base64") from None
    result = CharacterMap(blob)
    result.validate_replacements()
    return result


def fixed_length(node: Node) -> int:
    length = node.get("length", 5)
    if not length.size():
        raise length.error("must be at least 1")
    return length.size()


@implements("0230.defaults")
def metaspace_options(node: Node) -> tuple[str, str, bool]:
    node.optional("str_rep", "").text()  # left by older releases, and not used
    split = node.optional("split", True).flag()
    return node["replacement"].character(), prepend_scheme(node), split


@implements("0230.defaults")
def prepend_scheme(node: Node) -> str:
    """An older file has only add_prefix_space, and upstream reads that only when it is true."""
    scheme = node.get("prepend_scheme", "always").choice(metaspace.PREPEND_SCHEMES)
    if not node.optional("add_prefix_space", True).flag() and scheme != "never":
        raise node.error('has add_prefix_space false, which needs prepend_scheme "never"')
    return scheme


@implements("0230.defaults")
def byte_level_options(node: Node) -> tuple[bool, bool, bool]:
    """Each ByteLevel but the normalizer must have these, even those that it does not use."""
    use_regex = node.get("use_regex", True).flag()
    return node["add_prefix_space"].flag(), node["trim_offsets"].flag(), use_regex


def byte_level_pre_tokenizer(node: Node) -> pre_tokenizers.PreTokenizer:
    add_prefix_space, _, use_regex = byte_level_options(node)
    return byte_level.ByteLevelPreTokenizer(add_prefix_space=add_prefix_space, use_regex=use_regex)


def byte_level_decoder(node: Node) -> decoders.Decoder:
    byte_level_options(node)
    return byte_level.ByteLevelDecoder()

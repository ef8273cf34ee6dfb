"""The tokenizer that a GGUF's metadata describes."""

import os
from contextlib import nullcontext
from pathlib import Path

from tokcert_reference.errors import ModelError, UnsupportedError
from tokcert_reference.formats import gguf_file, gguf_pre
from tokcert_reference.formats.gguf_keys import PREFIX, SPECIAL_TYPES, Keys
from tokcert_reference.loading import DEFAULT_LIMITS, LoadLimits, Source
from tokcert_reference.models.bpe import Bpe
from tokcert_reference.models.wordpiece import WordPiece
from tokcert_reference.pipeline import Tokenizer
from tokcert_reference.regex import patterns
from tokcert_reference.rules import implements
from tokcert_reference.sentencepiece import validation
from tokcert_reference.sentencepiece.marked import MarkedSentencePieceTokenizer
from tokcert_reference.sentencepiece.normalizer import SPACE_SYMBOL
from tokcert_reference.sentencepiece.vocabulary import (
    ModelType,
    NormalizerSpec,
    PieceType,
    SentencePieceVocabulary,
)
from tokcert_reference.steps import bert, byte_level, decoders, normal_forms, normalizers
from tokcert_reference.steps.added_tokens import AddedToken
from tokcert_reference.steps.normalizers import Normalizer
from tokcert_reference.steps.post_processors import PostProcessor, Slot, TemplateProcessing
from tokcert_reference.text.tokens import Token

GgufTokenizer = Tokenizer | MarkedSentencePieceTokenizer
Ends = tuple[list[int], list[int]]
"""The ids that go before and after a text, when special tokens are asked for."""


def load_gguf(source: Source, limits: LoadLimits = DEFAULT_LIMITS) -> GgufTokenizer:
    """The limit on a file's size is on its metadata, which is all that is read."""
    name = (
        source if isinstance(source, str | os.PathLike) else getattr(source, "name", "the stream")
    )
    try:
        with (
            Path(source).open("rb")
            if isinstance(source, str | os.PathLike)
            else nullcontext(source)
        ) as stream:
            return tokenizer(Keys(gguf_file.read_metadata(stream, limits), limits))
    except (ModelError, UnsupportedError) as error:
        raise type(error)(f"{name}: {error}") from None


@implements("0251.model-names")
def tokenizer(keys: Keys) -> GgufTokenizer:
    builders = {
        "gpt2": byte_level_bpe,
        "bert": word_piece,
        "llama": llama,
        "t5": t5,
        "gemma4": gemma4,
    }
    return builders[keys.choice("model", builders)](keys)


def byte_level_bpe(keys: Keys) -> GgufTokenizer:
    pre = named_pre(keys)
    model = Bpe(vocabulary(keys.tokens, keys), merges(keys), ignore_merges=pre.ignores_merges)
    return Tokenizer(
        model,
        added_tokens=added_tokens(keys.tokens, keys),
        normalizer=byte_level_normalizer(keys),
        pre_tokenizer=gguf_pre.pre_tokenizer(pre),
        post_processor=template(ends(keys, adds_bos=pre.adds_bos), keys),
        decoder=byte_level.ByteLevelDecoder(),
    )


@implements("0251.normalizer-keys")
def byte_level_normalizer(keys: Keys) -> Normalizer:
    return normal_forms.Composed() if keys.flag("normalizer.nfc", False) else Normalizer()


@implements("0251.pre-names", "0251.unknown-pre")
def named_pre(keys: Keys) -> gguf_pre.Pre:
    return gguf_pre.NAMES[keys.choice("pre", gguf_pre.NAMES)]


@implements("0250.malformed")
def merges(keys: Keys) -> list[tuple[str, str]]:
    pairs = [line.partition(" ") for line in keys.texts("merges")]
    if not all(right for _, _, right in pairs):
        raise ModelError(f"an item of {PREFIX}merges is not two tokens and a space")
    return [(left, right) for left, _, right in pairs]


def gemma4(keys: Keys) -> GgufTokenizer:
    """Merges over characters and not bytes, on the whole text, with its spaces written as ▁."""
    space, symbol = patterns.literal(" "), patterns.literal(SPACE_SYMBOL)
    return Tokenizer(
        Bpe(vocabulary(keys.tokens, keys), merges(keys), byte_fallback=True),
        added_tokens=added_tokens(keys.tokens, keys),
        normalizer=normalizers.Replace(space, SPACE_SYMBOL),
        post_processor=template(ends(keys, adds_bos=True), keys),
        decoder=decoders.Sequence(
            [decoders.Replace(symbol, " "), decoders.ByteFallback(), decoders.Fuse()]
        ),
    )


def word_piece(keys: Keys) -> GgufTokenizer:
    tokens = [*map(word_piece_entry, keys.tokens, keys.types)]
    unknown = tokens[unknown_id(keys, 100)]
    # Older files name [SEP] as the separator, and newer ones as the end.
    last = keys.id("eos_token_id" if keys.has("eos_token_id") else "seperator_token_id", 102)
    first = keys.id("bos_token_id", 101)
    return Tokenizer(
        WordPiece(vocabulary(tokens, keys), unknown, "##", 100),
        added_tokens=added_tokens(tokens, keys),
        normalizer=bert_normalizer(keys),
        pre_tokenizer=bert.pre_tokenizer(),
        post_processor=template(([first], [last]), keys),
        decoder=decoders.WordPieceDecoder("##", cleanup=True),
    )


@implements("0258.unknown-id")
def unknown_id(keys: Keys, default: int | None) -> int:
    """Without the key, the first token of the unknown type. A gpt2 model needs none."""
    is_typed = PieceType.UNKNOWN in keys.types
    return keys.id("unknown_token_id", keys.types.index(PieceType.UNKNOWN) if is_typed else default)


def piece_types(keys: Keys) -> tuple[PieceType, ...]:
    """Older converters gave the unknown type to padding too, as in Phi-3's file."""
    if keys.types.count(PieceType.UNKNOWN) < 2:
        return tuple(keys.types)
    unknown = unknown_id(keys, None)
    return tuple(
        PieceType.CONTROL if kind == PieceType.UNKNOWN and id != unknown else kind
        for id, kind in enumerate(keys.types)
    )


@implements("0251.normalizer-keys")
def bert_normalizer(keys: Keys) -> Normalizer:
    lowercase = keys.flag("normalizer.lowercase", True)
    return bert.BertNormalizer(
        clean_text=True,
        handle_chinese_chars=True,
        strip_accents=keys.flag("normalizer.strip_accents", lowercase),
        lowercase=lowercase,
    )


@implements("0251.word-starts")
def word_piece_entry(token: str, kind: PieceType) -> str:
    """As vocab.txt has it. A GGUF marks the pieces that start a word, not those that go on."""
    if kind in SPECIAL_TYPES:
        return token
    return token[1:] if token.startswith(SPACE_SYMBOL) else f"##{token}"


def llama(keys: Keys) -> GgufTokenizer:
    vocabulary = pieces(keys, ModelType.BPE, normalizer_spec(keys, adds_prefix=True))
    return MarkedSentencePieceTokenizer(vocabulary, *ends(keys, adds_bos=True, bos=1, eos=2))


def t5(keys: Keys) -> GgufTokenizer:
    vocabulary = pieces(keys, ModelType.UNIGRAM, normalizer_spec(keys, adds_prefix=False))
    return MarkedSentencePieceTokenizer(vocabulary, *ends(keys, adds_eos=True, eos=1))


def pieces(keys: Keys, model_type: ModelType, spec: NormalizerSpec) -> SentencePieceVocabulary:
    vocabulary = SentencePieceVocabulary(
        pieces=tuple(keys.tokens),
        scores=tuple(keys.per_token("scores", float)),
        types=piece_types(keys),
        model_type=model_type,
        byte_fallback=PieceType.BYTE in keys.types,
        whitespace_as_suffix=False,
        unknown_surface=" \u2047 ",
        normalizer=spec,
        denormalizer=NormalizerSpec(
            character_map=b"",
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            escape_whitespaces=False,
        ),
    )
    validation.validate(vocabulary)
    return vocabulary


@implements("0251.whitespace-keys")
def normalizer_spec(keys: Keys, *, adds_prefix: bool) -> NormalizerSpec:
    character_map = (
        keys.array("precompiled_charsmap", int) if keys.has("precompiled_charsmap") else []
    )
    return NormalizerSpec(
        character_map=bytes(byte & 0xFF for byte in character_map),
        add_dummy_prefix=keys.flag("add_space_prefix", adds_prefix),
        remove_extra_whitespaces=keys.flag("remove_extra_whitespaces", False),
        escape_whitespaces=True,
    )


@implements("0251.token-types")
def vocabulary(tokens: list[str], keys: Keys) -> dict[str, int]:
    """An unused token only fills an id."""
    return {token: id for id, token in enumerate(tokens) if keys.types[id] != PieceType.UNUSED}


@implements("0251.token-types")
def added_tokens(tokens: list[str], keys: Keys) -> list[AddedToken]:
    return [
        AddedToken(token, special=kind in SPECIAL_TYPES)
        for token, kind in zip(tokens, keys.types, strict=True)
        if kind in (*SPECIAL_TYPES, PieceType.USER_DEFINED)
    ]


@implements("0254.gguf-flags")
def ends(
    keys: Keys,
    *,
    adds_bos: bool = False,
    adds_eos: bool = False,
    bos: int | None = None,
    eos: int | None = None,
) -> Ends:
    """The arguments hold where the file is silent."""
    before = [keys.id("bos_token_id", bos)] if keys.flag("add_bos_token", adds_bos) else []
    after = [keys.id("eos_token_id", eos)] if keys.flag("add_eos_token", adds_eos) else []
    return before, after


def template(around: Ends, keys: Keys) -> PostProcessor:
    special = {
        name: [Token(id, keys.tokens[id]) for id in ids]
        for name, ids in zip(("before", "after"), around, strict=True)
    }
    single = [Slot("before", 0), Slot(0, 0), Slot("after", 0)]
    return TemplateProcessing(single, [*single, Slot(1, 0)], special)

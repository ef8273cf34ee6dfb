"""The reference beside `sentencepiece`, and its readers on damaged files."""

import io
from functools import cache
from random import Random

import pytest
import sentencepiece
from reference_samples import MODELS, REFUSED, ours, random_text, small_text, theirs
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from tokcert_reference import (
    InputError,
    LoadLimits,
    ModelError,
    PieceType,
    SentencePieceTokenizer,
    UnsupportedError,
    load_sentencepiece,
)
from tokcert_reference.sentencepiece.character_map import CharacterMap
from tokcert_reference.steps.precompiled import Precompiled

RULES = {"A": "a", "ab": "c", "abc": "b b", "é": " e ", "\t": " ", "\u200b": "", "中": "  "}


def load(data):
    return SentencePieceTokenizer(load_sentencepiece(io.BytesIO(data)))


def load_upstream(data):
    processor = sentencepiece.SentencePieceProcessor()
    processor.LoadFromSerializedProto(data)
    return processor


@cache
def small_map():
    normalizer = sentencepiece.SentencePieceNormalizer(norm_map=list(RULES.items()))
    spec = ModelProto().normalizer_spec
    spec.ParseFromString(normalizer.serialized_normalizer_spec())
    return spec.precompiled_charsmap


def model_of(*pieces):
    model = ModelProto()
    for piece, score, kind in pieces:
        model.pieces.add(piece=piece, score=score, type=kind)
    return model


def random_model(rng):
    texts = dict.fromkeys([*rng.sample("abcé▁ ", 4), *(small_text(rng, 4) for _ in range(40))])
    scores = [-1, -2, -0.1, -0.2, -0.3, 0.0, -0.0, 0.5, -rng.random() * 20, -rng.random() * 90_000]
    kinds = [PieceType.NORMAL] * 12 + [
        PieceType.USER_DEFINED,
        PieceType.CONTROL,
        *[PieceType.UNUSED] * 2,
    ]
    pieces = [(text, rng.choice(scores), rng.choice(kinds)) for text in texts]
    pieces += [("<unk>", 0, PieceType.UNKNOWN), ("zz", 0, PieceType.NORMAL)]  # so the floor is moot
    if byte_fallback := rng.random() < 0.3:
        pieces += [(f"<0x{byte:02X}>", 0, PieceType.BYTE) for byte in range(256)]
    rng.shuffle(pieces)
    model = model_of(*pieces)
    model.trainer_spec.model_type = rng.choice([1, 2])
    model.trainer_spec.byte_fallback = byte_fallback
    model.trainer_spec.treat_whitespace_as_suffix = rng.random() < 0.3
    if rng.random() < 0.3:
        model.trainer_spec.unk_surface = rng.choice(["", "?"])
    for spec, chance in ((model.normalizer_spec, 0.6), (model.denormalizer_spec, 0.2)):
        for name in ("add_dummy_prefix", "remove_extra_whitespaces", "escape_whitespaces"):
            setattr(spec, name, rng.random() < 0.6)
        if rng.random() < chance:
            spec.precompiled_charsmap = small_map()
    return model.SerializeToString()


def assert_same(reference, upstream, rng, count):
    for _ in range(count):
        text = rng.choice([random_text, small_text])(rng, 20)
        assert reference.normalize(text) == upstream.normalize(text), text
        ids = upstream.encode(text)
        assert reference.encode_to_ids(text) == ids, text
        encoding = reference.encode(text)
        assert encoding.ids == ids
        assert encoding.offsets == upstream.encode(text, return_type="offset_mapping")["offsets"]
        for each in filter(None, [ids, rng.choices(range(min(len(upstream), 300)), k=4)]):
            assert reference.decode(each) == upstream.decode(each), each


@pytest.mark.parametrize("seed", range(200))
def test_random_model(seed):
    rng = Random(seed)
    data = random_model(rng)
    assert_same(load(data), load_upstream(data), rng, 20)


@pytest.mark.parametrize(
    "name", ["xlmr_fairseq.model", "t5-small/spiece.model", "mistral-v1/tokenizer.model"]
)
@pytest.mark.slow
def test_stock_model(name):
    data = (MODELS / name).read_bytes()
    reference, upstream, rng = load(data), load_upstream(data), Random(1)
    assert_same(reference, upstream, rng, 300)
    long_enough_to_rebase = random_text(rng, 1) + "".join(random_text(rng) for _ in range(2500))
    assert reference.encode_to_ids(long_enough_to_rebase) == upstream.encode(long_enough_to_rebase)


def test_penalty_floor_is_kept():
    normal = [
        (text, score, PieceType.NORMAL) for text, score in [("ab", 1), ("c", 1), ("bc", 11.5)]
    ]
    model = model_of(("<unk>", 0, PieceType.UNKNOWN), *normal)
    model.normalizer_spec.add_dummy_prefix = False
    assert load_upstream(model.SerializeToString()).encode("abc") == [0, 3]
    assert load(model.SerializeToString()).encode_to_ids("abc") == [1, 2]


def damaged(rng, data):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        place = rng.randrange(len(data))
        size = rng.choice([1, 1, 1, 1, 1, 0, 3, len(data)])
        data[place : place + size] = rng.randbytes(1)
    return bytes(data)


@pytest.mark.parametrize("seed", range(30))
def test_damaged_model_gets_upstreams_verdict(seed):
    rng = Random(seed)
    whole = random_model(rng)
    for _ in range(25):
        data = damaged(rng, whole)
        upstream = theirs(load_upstream, data)
        try:
            reference = ours(load, data)
        except UnsupportedError:
            continue
        assert (reference is REFUSED) == (upstream is REFUSED), data
        if reference is not REFUSED:
            text = small_text(rng, 20)
            ids = ours(reference.encode_to_ids, text)
            assert ids is REFUSED or ids == upstream.encode(text), (data, text)


def test_tag_loses_its_bits_past_32():
    data = model_of(UNKNOWN, LETTER).SerializeToString() + b"\xf8\x80\x80\x80\x70\x00"
    assert load(data).encode_to_ids("a") == load_upstream(data).encode("a")
    assert ours(load, data + b"\xf8\x80\x80\x80\x80\x00\x00") is REFUSED


def test_damaged_character_map_gives_only_clear_errors():
    rng, refused = Random(0), []
    for _ in range(60):
        blob = damaged(rng, small_map())
        refused.append(
            ours(lambda b: Precompiled(CharacterMap(b)).normalize("".join(RULES)), blob) is REFUSED
        )
    assert any(refused) and not all(refused)


UNKNOWN, LETTER = ("<unk>", 0, PieceType.UNKNOWN), ("a", -1, PieceType.NORMAL)


@pytest.mark.parametrize(
    ("pieces", "cause"),
    [
        ([], "no piece has the type UNKNOWN"),
        ([UNKNOWN], "no pieces but markers"),
        ([UNKNOWN, LETTER, LETTER], "defined twice"),
        ([UNKNOWN, LETTER, ("?", 0, PieceType.UNKNOWN)], "only one may"),
        ([UNKNOWN, ("", 0, PieceType.NORMAL)], "piece 1 is empty"),
        ([UNKNOWN, ("a\0", 0, PieceType.NORMAL)], "holds a NUL"),
        ([UNKNOWN, ("a" * 8000, 0, PieceType.NORMAL)], "longer than"),
        ([UNKNOWN, ("a", float("nan"), PieceType.NORMAL)], "not a number"),
        ([UNKNOWN, LETTER, ("<0x00>", 0, PieceType.BYTE)], "byte_fallback is off"),
    ],
)
def test_refusal_names_its_cause(pieces, cause):
    data = model_of(*pieces).SerializeToString()
    assert theirs(load_upstream, data) is REFUSED
    with pytest.raises(ModelError, match=cause):
        load(data)


def test_what_has_no_answer():
    model = model_of(UNKNOWN, LETTER)
    tokenizer = load(model.SerializeToString())
    assert (tokenizer.try_get_id("a"), tokenizer.try_get_id("b")) == (1, None)
    with pytest.raises(InputError, match="lone surrogate"):
        tokenizer.encode_to_ids("a\ud800")
    with pytest.raises(InputError, match="the id 2"):
        tokenizer.decode([2])
    with pytest.raises(ModelError, match="max_entries"):
        load_sentencepiece(io.BytesIO(model.SerializeToString()), LoadLimits(max_entries=1))
    model.trainer_spec.model_type = 4
    with pytest.raises(UnsupportedError, match="CHAR"):
        load(model.SerializeToString())

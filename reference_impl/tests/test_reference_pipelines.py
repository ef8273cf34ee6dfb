"""The reference beside `tokenizers`, on stock models and on random tiny ones."""

import io
import json
from random import Random

import pytest
import tokenizers
from reference_pipelines import bpe, random_pipeline
from reference_samples import MODELS, REFUSED, ours, random_text, small_text, theirs

from tokcert_reference import (
    UnsupportedError,
    WordPieceTokenizer,
    load_tokenizer_json,
    load_vocab_merges,
    load_vocab_txt,
)


def fields(encoding):
    if encoding is REFUSED:
        return REFUSED
    return encoding.ids, encoding.offsets, encoding.type_ids, encoding.attention_mask


def assert_same(reference, upstream, rng, count):
    for _ in range(count):
        text = rng.choice([random_text, small_text])(rng)
        pair, special = rng.choice([None, None, random_text(rng)]), rng.random() < 0.5
        expected = fields(theirs(upstream.encode, text, pair, add_special_tokens=special))
        actual = fields(ours(reference.encode, text, pair, add_special_tokens=special))
        assert actual == expected, (text, pair, special)
        ids = ours(reference.encode_to_ids, text, pair, add_special_tokens=special)
        assert ids == (REFUSED if expected is REFUSED else expected[0]), (text, pair, special)
        if ids and ids is not REFUSED:
            ids = rng.choice([ids, rng.choices(ids, k=4)])
            decoded = theirs(upstream.decode, ids, skip_special_tokens=special)
            assert ours(reference.decode, ids, skip_special_tokens=special) == decoded, ids
        normalized = upstream.normalizer.normalize_str(text) if upstream.normalizer else text
        assert reference.normalize(text) == normalized
        if upstream.pre_tokenizer and normalized:
            words = [word for word, _ in upstream.pre_tokenizer.pre_tokenize_str(normalized)]
            assert reference.pre_tokenize(text) == words


@pytest.mark.parametrize("seed", range(250))
@pytest.mark.slow
def test_random_pipeline(seed):
    rng = Random(seed)
    text = json.dumps(random_pipeline(rng))
    try:
        reference = load_tokenizer_json(io.BytesIO(text.encode()))
    except UnsupportedError as error:
        assert "normalize" in str(error)  # an added token, or after an insertion of no width
        return
    assert_same(reference, tokenizers.Tokenizer.from_str(text), rng, 20)


@pytest.mark.parametrize(
    "name",
    ["bert-base-uncased", "bert-base-cased", "roberta-base", "SmolLM2-135M-Instruct", "t5-small"],
)
def test_stock_tokenizer_json(name):
    path = MODELS / name / "tokenizer.json"
    assert_same(
        load_tokenizer_json(path), tokenizers.Tokenizer.from_file(str(path)), Random(1), 300
    )


@pytest.mark.parametrize("lowercase", [False, True])
@pytest.mark.parametrize("basic", [False, True])
def test_vocab_txt(basic, lowercase):
    path = MODELS / "bert-base-cased" / "vocab.txt"
    upstream = tokenizers.Tokenizer(tokenizers.models.WordPiece.from_file(str(path)))
    upstream.decoder = tokenizers.decoders.WordPiece()
    if basic:
        upstream.normalizer = tokenizers.normalizers.BertNormalizer(lowercase=lowercase)
        upstream.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    else:
        upstream.normalizer = tokenizers.normalizers.Lowercase() if lowercase else None
        upstream.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    vocabulary = load_vocab_txt(path, lowercase=lowercase, basic_tokenization=basic)
    assert_same(WordPieceTokenizer(vocabulary), upstream, Random(2), 200)


def test_vocab_merges():
    files = [str(MODELS / "gpt2" / name) for name in ("vocab.json", "merges.txt")]
    upstream = tokenizers.Tokenizer(tokenizers.models.BPE.from_file(*files))
    upstream.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=True)
    upstream.decoder = tokenizers.decoders.ByteLevel()
    assert_same(load_vocab_merges(*files, add_prefix_space=True), upstream, Random(3), 300)


def test_added_token_listed_twice_decodes_as_normalized():
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "special"], False)
    added = [{"id": 1, "content": "A", "normalized": each, **flags} for each in (True, False)]
    model = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
    text = json.dumps({"model": model, "normalizer": {"type": "Lowercase"}, "added_tokens": added})
    reference = load_tokenizer_json(io.BytesIO(text.encode()))
    assert reference.decode([1]) == tokenizers.Tokenizer.from_str(text).decode([1]) == "a"


@pytest.mark.parametrize("seed", range(20))
def test_bpe_on_a_word_too_long_to_scan(seed):
    rng = Random(seed)
    text, word = json.dumps({"model": bpe(rng)}), "".join(rng.choices("abc", k=300))
    expected = tokenizers.Tokenizer.from_str(text).encode(word)
    assert fields(load_tokenizer_json(io.BytesIO(text.encode())).encode(word)) == fields(expected)


def test_scores_are_read_as_upstream_reads_them():
    rng = Random(4)
    literals = [repr(-rng.random() * 10 ** rng.randint(-30, 30)) for _ in range(2000)]
    literals += [
        "0.0",
        "1E5",
        "-3",
        "1e-320",
        "0.000123456789012345678901234",
        "1" * 25,
        "9" * 25 + ".5",
    ]
    rows = ",".join(f'["{index}", {literal}]' for index, literal in enumerate(literals))
    text = f'{{"model": {{"type": "Unigram", "vocab": [{rows}]}}}}'
    saved = json.loads(tokenizers.Tokenizer.from_str(text).to_str())
    expected = [score for _, score in saved["model"]["vocab"]]
    assert load_tokenizer_json(io.BytesIO(text.encode())).model.search.scores == expected
    assert expected != [float(literal) for literal in literals]


def damage(rng, document):
    """Remove one value, or put one of another kind in its place."""
    owner, key = document, rng.choice(list(document))
    while isinstance(owner[key], dict | list) and owner[key] and rng.random() < 0.8:
        owner = owner[key]
        key = rng.choice(list(owner) if isinstance(owner, dict) else range(len(owner)))
    if rng.random() < 0.5:
        del owner[key]
    else:
        owner[key] = rng.choice([None, -1, 1.5, "xyz", True, {}, 2**64])


@pytest.mark.parametrize("seed", [*range(300), 20459])  # the last has an oversized merge
def test_damaged_file_is_refused_when_upstream_refuses_it(seed):
    rng = Random(seed)
    document = random_pipeline(rng)
    damage(rng, document)
    text = json.dumps(document)
    upstream = theirs(tokenizers.Tokenizer.from_str, text)
    try:
        reference = load_tokenizer_json(io.BytesIO(text.encode()))
    except UnsupportedError as error:
        assert "normalize" in str(error)
    except ValueError as error:
        assert upstream is REFUSED or "lacks its unknown token" in str(error)
    else:
        assert upstream is not REFUSED
        assert reference.normalize("A é") == (
            upstream.normalizer.normalize_str("A é") if upstream.normalizer else "A é"
        )

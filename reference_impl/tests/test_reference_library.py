"""The public surface, its errors, and the adapter."""

import dataclasses
import io
import json

import pytest
import tokenizers
from reference_samples import MODELS

from tokcert_reference import (
    AddedToken,
    InputError,
    LoadLimits,
    ModelError,
    SpecialTokenTemplate,
    UnsupportedError,
    WordPieceTokenizer,
    WordPieceVocabulary,
    load_tokenizer_json,
    load_vocab_merges,
    load_vocab_txt,
    load_wordpiece_json,
)
from tokcert_reference.adapter import ReferenceAdapter
from tokcert_reference.models.viterbi import Viterbi
from tokcert_reference.steps import bert

VOCAB = {"[UNK]": 0, "walk": 1, "##ing": 2, "home": 3, "😀": 4, "##😀": 5}
WORDPIECE = {
    **{"type": "WordPiece", "vocab": VOCAB, "unk_token": "[UNK]"},
    **{"continuing_subword_prefix": "##", "max_input_chars_per_word": 7},
}
UNCASED = MODELS / "bert-base-uncased"


def stream(**document):
    return io.BytesIO(json.dumps({"model": WORDPIECE, **document}).encode())


def test_vocabulary_is_an_immutable_value():
    entries = dict(VOCAB)
    vocabulary = WordPieceVocabulary(entries, added_tokens=[AddedToken("<x>")])
    entries["late"] = 9
    same = WordPieceVocabulary(dict(reversed(VOCAB.items())), added_tokens=(AddedToken("<x>"),))
    assert len({vocabulary, same}) == 1
    assert vocabulary.count == len(VOCAB)
    assert vocabulary != dataclasses.replace(vocabulary, lowercase=True)
    assert vocabulary != dataclasses.replace(vocabulary, vocab=entries)
    with pytest.raises(TypeError):
        vocabulary.vocab["late"] = 9
    with pytest.raises(dataclasses.FrozenInstanceError):
        vocabulary.lowercase = True


def test_encoding_is_greedy_and_all_or_nothing():
    tokenizer = WordPieceTokenizer(VOCAB, lowercase=True)
    encoding = tokenizer.encode("Walking walks")
    assert encoding.tokens == ["walk", "##ing", "[UNK]"]
    assert encoding.offsets == [(0, 4), (4, 7), (8, 13)]
    assert tokenizer.encode_to_ids("Walking walks") == encoding.ids
    assert (tokenizer.try_get_id("home"), tokenizer.try_get_id("away")) == (3, None)


def test_cap_counts_code_points():
    tokenizer = WordPieceTokenizer(WordPieceVocabulary(VOCAB), max_chars_per_word=2)
    assert tokenizer.encode("😀😀 😀😀😀").tokens == ["😀", "##😀", "[UNK]"]


@pytest.mark.parametrize("basic", [False, True])
def test_lone_surrogates_are_dropped(basic):
    encoding = WordPieceTokenizer(VOCAB, basic_tokenization=basic).encode("ho\udc00me\ud800")
    assert (encoding.tokens, encoding.offsets) == (["home"], [(0, 5)])


def test_other_pipelines_refuse_lone_surrogates():
    with pytest.raises(InputError, match=r"U\+D800 at index 1"):
        load_tokenizer_json(stream()).encode_to_ids("a\ud800")


@pytest.mark.parametrize(
    ("vocab", "settings", "error", "cause"),
    [
        (None, {}, TypeError, "vocab must be"),
        ({1: 0}, {}, TypeError, "a token must be"),
        ({"a": "0"}, {}, TypeError, "the id of 'a' must be"),
        (VOCAB, {"unk_token": None}, TypeError, "unk_token must be"),
        (VOCAB, {"continuation_prefix": None}, TypeError, "continuation_prefix must be"),
        (VOCAB, {"added_tokens": None}, TypeError, "added_tokens must be"),
        (VOCAB, {"added_tokens": [AddedToken(None)]}, TypeError, "content must be"),
        (VOCAB, {"prefix_tokens": "[CLS]"}, TypeError, "prefix_tokens must be"),
        (VOCAB, {"unk_token": "<unk>"}, ModelError, "lacks its unknown token '<unk>'"),
        (VOCAB | {"a": -1}, {}, ModelError, "the id of 'a' is negative"),
        (VOCAB, {"max_chars_per_word": -1}, ModelError, "max_chars_per_word is negative"),
    ],
)
def test_constructor_errors(vocab, settings, error, cause):
    with pytest.raises(error, match=cause):
        WordPieceTokenizer(vocab, **settings)


def test_stock_bert_reads_alike_from_both_files():
    from_json = load_wordpiece_json(UNCASED / "tokenizer.json")
    bare = dataclasses.replace(from_json, added_tokens=(), prefix_tokens=(), suffix_tokens=())
    assert bare == load_vocab_txt(str(UNCASED / "vocab.txt"), lowercase=True)
    assert bare.basic_tokenization
    template = SpecialTokenTemplate(from_json.prefix_tokens, from_json.suffix_tokens, "[PAD]")
    tokens = WordPieceTokenizer(from_json).encode("Café [MASK]").tokens
    assert template.wrap(tokens, pad_to=5) == ["[CLS]", "cafe", "[MASK]", "[SEP]", "[PAD]"]


def test_whitespace_pipeline_leaves_basic_tokenization_off():
    file = stream(normalizer={"type": "Lowercase"}, pre_tokenizer={"type": "Whitespace"})
    assert load_wordpiece_json(file) == WordPieceVocabulary(
        VOCAB, lowercase=True, max_chars_per_word=7
    )
    assert not file.closed
    with pytest.raises(UnsupportedError, match=r"NFC.*use load_tokenizer_json"):
        load_wordpiece_json(stream(normalizer={"type": "NFC"}))


def test_odd_vocab_txt_reads_as_upstream_reads_it(tmp_path):
    path = tmp_path / "vocab.txt"
    path.write_bytes("\ufeffa\r\n[UNK]\n\n b \t\nc\rd\ne\u2028f\nb\x1c\nb\nb\u3000\nlast".encode())
    assert load_vocab_txt(path).vocab == tokenizers.models.WordPiece.read_file(str(path))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"<!DOCTYPE html>", "web page"),
        ("[UNK]".encode("utf-16"), "UTF-16"),
        ("[UNK]".encode("utf-8-sig"), "byte order mark"),
        (b"[UNK]\n\xe9\n", "line 2 is not UTF-8"),
    ],
)
@pytest.mark.parametrize("load", [load_vocab_txt, load_tokenizer_json])
def test_broken_file_is_named_with_its_cause(tmp_path, load, data, cause):
    path = tmp_path / "modèle"
    path.write_bytes(data)
    with pytest.raises(ModelError, match=f"modèle: .*{cause}"):
        load(path)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"model": ', "not JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"model": NaN}', "NaN"),
        (rb'{"model": "\\\ud800"}', "lone surrogate"),
        (stream(version="2.0").read(), "version is '2.0'"),
        (stream(normaliser=None).read(), "unknown key 'normaliser'"),
        (stream(decoder={"type": "WordPiece", "prefix": 1}).read(), r"decoder\.prefix must be"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_tokenizer_json(data, cause):
    with pytest.raises(Exception, match=r"line \d"):
        tokenizers.Tokenizer.from_buffer(data)
    with pytest.raises(ModelError, match=cause):
        load_tokenizer_json(io.BytesIO(data))


@pytest.mark.parametrize(("merges", "cause"), [(b"a b\n\n", "line 2"), (b"b a\n", "needs 'ba'")])
def test_broken_merges(merges, cause):
    with pytest.raises(ModelError, match=cause):
        load_vocab_merges(io.BytesIO(b'{"a": 0, "b": 1, "ab": 2}'), io.BytesIO(merges))


@pytest.mark.parametrize(
    "limit", ["max_file_bytes", "max_entries", "max_token_length", "max_depth"]
)
def test_load_limits(limit):
    with pytest.raises(ModelError, match=limit):
        load_tokenizer_json(stream(), LoadLimits(**{limit: 1}))


def test_dropout_is_refused_by_name():
    with pytest.raises(NotImplementedError, match="dropout"):
        load_tokenizer_json(stream(model={"vocab": {}, "merges": [], "dropout": 0.1}))


def test_swapped_step_reaches_a_new_tokenizer_and_no_later_one(monkeypatch):
    def tokens():
        return WordPieceTokenizer(VOCAB, basic_tokenization=True).encode("ho\u0378me").tokens

    with monkeypatch.context() as patch:
        patch.setattr(bert, "CONTROL_CATEGORIES", ("C",))
        assert tokens() == ["home"]
    assert tokens() == ["[UNK]"]


def test_adapter_answers_each_operation(tmp_path):
    adapter, path = ReferenceAdapter(), str(UNCASED / "tokenizer.json")
    adapter.load(model="bert", format="tokenizer_json", path=path, options={})
    expected = tokenizers.Tokenizer.from_file(path).encode("Café!", "b")
    want = ["tokens", "type_ids", "attention_mask", "offsets"]
    reply = adapter.encode(texts=["Café!"], pairs=["b"], add_special_tokens=True, want=want)
    assert json.dumps(reply) == json.dumps(
        {key: [getattr(expected, key)] for key in ["ids", *want]}
    )
    assert adapter.decode(ids=reply["ids"], skip_special_tokens=True) == ["cafe! b"]
    assert adapter.normalize(texts=["Café!"]) == ["cafe!"]
    assert adapter.pre_tokenize(texts=["Café!", ""]) == [["cafe", "!"], []]
    with pytest.raises(ModelError):
        adapter.load(model="bert", format="sentencepiece", path=path, options={})
    with pytest.raises(InputError, match="no model"):
        adapter.encode(texts=["a"], add_special_tokens=False)


def test_swapping_add_changes_the_sum_that_picks_the_best_path(monkeypatch):
    search = Viterbi({"a": 0, "aa": 1}, [-2.0, -3.0], 2, -13.0)
    assert search.best_path("aa") == [(1, "aa")]
    monkeypatch.setattr(Viterbi, "add", lambda self, total, score: score)
    assert search.best_path("aa") == [(0, "a"), (0, "a")]

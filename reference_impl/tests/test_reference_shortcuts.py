"""Each shortcut that the reference takes for speed gives what the plain form gives."""

import random
import struct

import pytest

from tokcert.storage.bundled import bundled
from tokcert_reference import cache, load_tokenizer_json
from tokcert_reference.models import merging
from tokcert_reference.models.viterbi import Viterbi
from tokcert_reference.models.word_level import WordLevel
from tokcert_reference.models.wordpiece import WordPiece
from tokcert_reference.pipeline import Tokenizer
from tokcert_reference.regex import oniguruma
from tokcert_reference.regex.patterns import Pattern
from tokcert_reference.sentencepiece import model_file
from tokcert_reference.steps import normal_forms, pre_tokenizers
from tokcert_reference.steps.post_processors import Slot, TemplateProcessing
from tokcert_reference.text.tokens import Token

MODELS = bundled("oracles") / "models"
MIXED = "aAe1 \t.'sé\u0301\u0323\u0345ﬁ\u212b각\u1100\u1161\u11a8\u0344中😀𝐀𝟙\U0001d165\U0002f800"


def texts(alphabet, longest, count=300, seed=0):
    rng = random.Random(seed)
    return ["".join(rng.choices(alphabet, k=rng.randint(0, longest))) for _ in range(count)]


def vocabulary(seed):
    return {text: id for id, text in enumerate(dict.fromkeys(texts("ab", 5, 30, seed))) if text}


@pytest.mark.parametrize("seed", range(10))
def test_the_heap_makes_the_merges_of_the_scan(seed):
    ranks = {piece: id % 4 for piece, id in vocabulary(seed).items()}  # with many ties

    def merges(loop, word):
        made = []

        def join(left, right):
            made.append((left, right))
            return left + right

        return loop([*word], lambda left, right: ranks.get(left + right, merging.NEVER), join), made

    for word in texts("ab", 40, 50, seed):
        assert merges(merging.merge_with_heap, word) == merges(merging.merge_by_scanning, word)


@pytest.mark.parametrize("seed", range(5))
def test_no_match_ends_past_the_furthest_end(monkeypatch, seed):
    vocab = vocabulary(seed)
    scores = random.Random(seed).choices([-1.0, -2.0, -3.5], k=31)
    wordpiece = WordPiece(vocab | {"?": 30}, "?", "a" if seed % 2 else "", 100)
    viterbi = Viterbi(vocab, scores, 30, -14.0)

    def answers():
        return [(wordpiece.segment(word), viterbi.best_path(word)) for word in texts("ab", 14)]

    quick = answers()
    for model in (WordPiece, Viterbi):
        monkeypatch.setattr(model, "furthest_end", lambda self, text, start: len(text))
    assert answers() == quick


@pytest.mark.parametrize("compatibility", [False, True])
def test_normal_forms_skip_only_what_would_change_nothing(compatibility):
    composed = normal_forms.Composed(compatibility=compatibility)
    decomposed = composed.decomposed
    for text in texts(MIXED, 4, 3000):
        edits = decomposed.decompose(text)
        assert decomposed.normalize(text) == normal_forms.apply(text, edits)
        assert composed.normalize(text) == normal_forms.apply(text, composed.compose(edits))


@pytest.mark.parametrize(
    "source", [r"\p{L}+|\p{N}", r"[^\s\p{L}]+", r"\w*", r"[😀-😎]|a++", r"\P{M}"]
)
def test_a_pattern_cuts_and_replaces_alike_without_its_shortcuts(monkeypatch, source):
    def answers():
        pattern = oniguruma.translate(source)
        return [(pattern.cut(text), pattern.replace(text, "_")) for text in texts(MIXED, 6)]

    quick = answers()
    monkeypatch.setattr(Pattern, "regex_for", lambda self, text: self.regex)
    monkeypatch.setattr(Pattern, "can_use_re_split", False)
    assert answers() == quick


@pytest.mark.parametrize("single", [[0], [0, 0], [], ["s", 0]], ids=str)
def test_ids_alone_are_the_ids_of_the_whole_encoding(single):
    tokenizer = Tokenizer(
        WordLevel({"a": 0, "b": 1, "?": 2}, "?"),
        pre_tokenizer=pre_tokenizers.whitespace_split(),
        post_processor=TemplateProcessing([Slot(one, 0) for one in single], [], {"s": [Token(3)]}),
    )
    for text in texts("ab ", 8):
        assert tokenizer.encode_to_ids(text) == tokenizer.encode(text).ids


@pytest.mark.parametrize("capacity", [3, cache.CAPACITY])
def test_a_cache_changes_no_answer(monkeypatch, capacity):
    def answers():
        tokenizer = load_tokenizer_json(MODELS / "t5-small" / "tokenizer.json")
        scripts = pre_tokenizers.UnicodeScripts()
        return [(tokenizer.encode_to_ids(text), scripts.split(text)) for text in texts(MIXED, 6)]

    monkeypatch.setattr(cache, "CAPACITY", capacity)
    quick = answers()
    monkeypatch.setattr(cache.Cache, "__missing__", lambda self, key: self.compute(key))
    assert answers() == quick


def test_a_piece_read_directly_is_the_piece_read_field_by_field(monkeypatch):
    rng, pieces = random.Random(0), []
    for text in texts("a\x15\x0a\x18", 140, 1000):
        size = bytes([len(text)] if len(text) < 0x80 else [len(text), 1])
        fields = [b"\x0a" + size + text.encode(), b"\x15" + struct.pack("<f", rng.random())]
        pieces.append(b"".join(rng.sample([*fields, b"\x18\x03"], rng.randint(1, 3))))
    assert 0 < sum(map(model_file._is_text_then_score, pieces)) < len(pieces)
    quick = [*map(model_file._piece, pieces)]
    monkeypatch.setattr(model_file, "_is_text_then_score", lambda data: False)
    assert [*map(model_file._piece, pieces)] == quick

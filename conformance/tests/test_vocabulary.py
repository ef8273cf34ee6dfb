import json
import tracemalloc

import pytest

from tokcert.suite.model import Model, read_vocabulary
from tokcert.suite.suite import Suite


def read(folder, document, **spelling):
    (folder / "tokenizer.json").write_text(json.dumps(document, **spelling), encoding="utf-8")
    return read_vocabulary(Model("own", "tokenizer_json", "tokenizer.json"), folder)


@pytest.mark.parametrize("spelling", [{}, {"ensure_ascii": False, "indent": 1, "sort_keys": True}])
def test_only_ordinary_unigram_pieces_have_scores(tmp_path, spelling):
    entries = [["\0😀", 0], ["<unk>", 0.0], ["<s>", 0.0], ["", -2.5e-1]]
    added = [{"id": 2, "content": "<bos>"}, {"id": 2**32 - 1, "content": "<far>"}]
    document = {
        "truncation": {"max_length": 2**64 - 1},
        "model": {"vocab": entries, "unk_id": 1},
        "added_tokens": added,
    }
    vocabulary = read(tmp_path, document, **spelling)
    assert dict(vocabulary.tokens) == {0: "\0😀", 1: "<unk>", 2: "<bos>", 3: "", 2**32 - 1: "<far>"}
    assert dict(vocabulary.scores) == {0: 0.0, 3: -0.25}
    assert (len(vocabulary.tokens), len(vocabulary.scores)) == (5, 2)
    assert vocabulary.spell([-1, 4, 3]) == [None, None, ""]
    assert vocabulary.added == added


def test_a_token_may_be_named_as_a_list_entry_is(tmp_path):
    vocabulary = read(tmp_path, {"added_tokens": None, "model": {"vocab": {"item": 7}}})
    assert (vocabulary.tokens, vocabulary.scores) == ({7: "item"}, {})


@pytest.mark.slow
def test_the_largest_vocabulary_is_kept_in_a_tenth_of_the_runners_memory():
    suite = Suite()
    tracemalloc.start()
    try:
        vocabulary = read_vocabulary(suite.models["xlm-roberta-base@tokenizer_json"], suite.folder)
        size = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert len(vocabulary.tokens) == 250_002
    assert size < 30 * 2**20

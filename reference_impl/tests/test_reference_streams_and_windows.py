"""Streams, word ids and overflow on random inputs, against upstream."""

import json
from random import Random

import pytest

from tokcert.protocol import host
from tokcert.storage.bundled import bundled
from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter
from tokcert_reference.adapter import ReferenceAdapter

MODELS = bundled("oracles") / "models"


def both(path):
    adapters = TokenizersAdapter(), ReferenceAdapter()
    for adapter in adapters:
        adapter.load(model="m", format="tokenizer_json", path=str(path), options={})
    return adapters


@pytest.mark.parametrize("seed", range(60))
def test_windows_and_word_ids_equal_upstreams(seed, tmp_path):
    random = Random(seed)
    document = json.loads((MODELS / "tiny/windows-padded/tokenizer.json").read_bytes())
    document["truncation"] = {
        "direction": random.choice(["Left", "Right"]),
        "max_length": random.randint(9, 14),
        "strategy": random.choice(["LongestFirst", "OnlyFirst", "OnlySecond"]),
        "stride": random.randint(0, 2),
    }
    document["padding"]["strategy"] = random.choice(["BatchLongest", {"Fixed": 12}])
    (tmp_path / "t.json").write_text(json.dumps(document))
    upstream, reference = both(tmp_path / "t.json")
    answered = 0
    for _ in range(30):
        first, second = (
            " ".join(random.choices("abcdefgh", k=random.randint(0, 14))) for _ in "12"
        )
        request = {"op": "encode", "texts": [first], "want": ["word_ids", "overflow"]}
        request |= {"add_special_tokens": random.random() < 0.7}
        request |= {"pairs": [second]} if random.random() < 0.6 else {}
        expected = host.answer(upstream, request)
        if "error" not in expected:
            answered += 1
            assert host.answer(reference, request) == expected, request
    assert answered


@pytest.mark.parametrize("model", ["tiny/json-llama2", "tiny/json-llama3", "tiny/json-gemma"])
def test_a_stream_gives_upstreams_chunks(model):
    upstream, reference = both(MODELS / model / "tokenizer.json")
    random = Random(model)
    parts = ["the", " ", " a", "é", "\U00010348", "\n", "ж", "<s>", "<|eot_id|>", "\ufffd."]
    texts = ["".join(random.choices(parts, k=8)) for _ in range(200)]
    ids = upstream.encode(texts=texts, add_special_tokens=False)["ids"]
    compared = 0
    for one in ids:
        request = {"op": "stream", "ids": [one], "skip_special_tokens": False}
        expected = host.answer(upstream, request)
        if "error" not in expected:
            compared += 1
            assert host.answer(reference, request) == expected, one
    assert compared > 50

"""The GGUF reader, against the `gguf` package and against damaged files."""

import io
import json
from contextlib import suppress
from random import Random

import gguf
import pytest
from tokenizers import Regex, Tokenizer, pre_tokenizers

from tokcert.storage.bundled import bundled
from tokcert_reference import InputError, LoadLimits, ModelError, UnsupportedError, load_gguf
from tokcert_reference.formats import gguf_pre
from tokcert_reference.formats.gguf import tokenizer
from tokcert_reference.formats.gguf_file import read_metadata, unpacked
from tokcert_reference.formats.gguf_keys import Keys


def path_of(name):
    return bundled("oracles") / "models/converted" / name / "model.gguf"


def plain(value):
    if isinstance(value, list):
        return list(map(plain, value))
    return value.decode() if isinstance(value, bytes) else value


@pytest.mark.parametrize("name", ["gguf-crowded", "tiny-no-prefix"])
def test_every_key_reads_as_the_gguf_package_reads_it(name):
    fields = gguf.GGUFReader(path_of(name)).fields
    theirs = {key: one.contents() for key, one in fields.items() if not key.startswith("GGUF.")}
    with path_of(name).open("rb") as file:
        ours = read_metadata(file, LoadLimits())
    assert {key: plain(unpacked(value)) for key, value in ours.items()} == theirs


def test_an_unknown_pre_is_refused_by_name():
    with pytest.raises(UnsupportedError, match="pre is 'not-a-name'"):
        load_gguf(path_of("gguf-unknown-pre"))


def test_the_limit_is_on_the_metadata_alone():
    content = path_of("tiny-llama3").read_bytes()
    limits = LoadLimits(max_file_bytes=len(content))
    assert load_gguf(io.BytesIO(content + bytes(2**20)), limits).encode_to_ids(" word") == [3]
    with pytest.raises(ModelError, match="max_file_bytes"):
        load_gguf(io.BytesIO(content), LoadLimits(max_file_bytes=len(content) - 1))


@pytest.mark.parametrize("name", ["gguf-crowded", "tiny-no-prefix", "tiny-as-written"])
@pytest.mark.slow
def test_a_damaged_file_is_refused_or_works(name):
    random, content, refused = Random(name), path_of(name).read_bytes(), 0
    for _ in range(400):
        damaged = bytearray(content)
        for _ in range(random.randint(1, 3)):
            # Keys and counts are near the ends, and tokens in between.
            at = random.choice([random.randrange(len(content)), random.randrange(-300, 300)])
            damaged[at] = random.choice([0, 1, 9, 0x7F, 0xFF, random.randrange(256)])
        try:
            tokenizer = load_gguf(io.BytesIO(damaged))
        except (ModelError, UnsupportedError):
            refused += 1
        else:
            with suppress(InputError):
                tokenizer.decode(tokenizer.encode_to_ids("a ab é 123"))
    assert 100 < refused < 400


def with_keys(name, **changes):
    with path_of(name).open("rb") as file:
        metadata = read_metadata(file, LoadLimits())
    metadata |= {f"tokenizer.ggml.{key}": value for key, value in changes.items()}
    return tokenizer(Keys(metadata, LoadLimits()))


@pytest.mark.parametrize("pre", [pre for pre in gguf_pre.ALIASES if pre.patterns])
def test_each_way_to_split_is_read_as_upstream_reads_its_patterns(pre):
    steps = [pre_tokenizers.Split(Regex(pattern), "isolated") for pattern in pre.patterns]
    upstream = pre_tokenizers.Sequence([*steps, pre_tokenizers.ByteLevel(False, use_regex=False)])
    ours = with_keys("tiny-llama3", pre=gguf_pre.ALIASES[pre].split()[-1].encode())
    text = "It's 12345 `Größe`,\r\n  中文한글 e\u0301！ camelCase  "
    assert ours.pre_tokenize(text) == [piece for piece, _ in upstream.pre_tokenize_str(text)]


def test_gemma4_gives_the_ids_of_gemmas_tokenizer_json():
    path = bundled("oracles") / "models/tiny/json-gemma/tokenizer.json"
    upstream = Tokenizer.from_file(str(path))
    tokens = [upstream.id_to_token(id).encode() for id in range(upstream.get_vocab_size())]
    merges = [" ".join(pair).encode() for pair in json.loads(upstream.to_str())["model"]["merges"]]
    keys = {"model": b"gemma4", "token_type": [1] * len(tokens), "add_bos_token": False}
    ours = with_keys("tiny-llama3", tokens=tokens, merges=merges, **keys)
    for text in ("the  rain in\nSpain", " é中 12"):
        ids = upstream.encode(text, add_special_tokens=False).ids
        assert (ours.encode_to_ids(text), ours.decode(ids)) == (ids, upstream.decode(ids))


def test_padding_of_the_unknown_type_is_not_the_unknown_token():
    types = [2, 3, 2, 1, 1, 1, 1, 1, 1]
    assert with_keys("tiny-as-written", token_type=types, unknown_token_id=2).encode_to_ids(
        "?"
    ) == [2]
    assert with_keys("tiny-as-written", token_type=types).encode_to_ids("?") == [0]

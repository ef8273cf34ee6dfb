"""`--model` on rank files, and on folders that hold an unreadable file."""

from base64 import b64encode

import pytest
from own_files import bert_folder, tokcert, write_model
from tiktoken_ext import openai_public

from tokcert.console.errors import InputError
from tokcert.storage.bundled import bundled
from tokcert_generator.formats.encodings import BY_SHA256, PATTERNS
from tokcert_generator.own_model.model import open_model

TOKENS = [*(bytes([byte]) for byte in range(256)), b"th", b"the", b" the", b"12"]
RANKS = "".join(f"{b64encode(token).decode()} {rank}\n" for rank, token in enumerate(TOKENS))


def opened(path, pattern=None):
    with open_model(str(path), pattern and {"pattern": pattern}) as own:
        return own


@pytest.mark.parametrize("name", ["r50k_base", "p50k_base", "cl100k_base", "o200k_base"])
def test_an_encoding_is_known_as_tiktoken_defines_it(name, monkeypatch):
    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda _, expected_hash: expected_hash)
    theirs = openai_public.ENCODING_CONSTRUCTORS[name]()
    ours = BY_SHA256[theirs["mergeable_ranks"]]
    assert (ours.encoding, PATTERNS[name]) == (name, theirs["pat_str"])
    assert {f"<|{key}|>": id for key, id in ours.special_ids.items()} == theirs["special_tokens"]


def test_a_published_file_is_known_under_any_name_and_line_end(tmp_path):
    content = (bundled("oracles") / "models/cl100k_base/cl100k_base.tiktoken").read_bytes()
    write_model(tmp_path, {"tokenizer.model": content.replace(b"\n", b"\r\n")})
    (model,) = opened(tmp_path).models.values()
    assert (model.format, model.options["encoding"]) == ("tiktoken", "cl100k_base")
    (model,) = opened(tmp_path / "tokenizer.model", "qwen").models.values()
    assert (model.options["encoding"], model.options["pattern"]) == (None, PATTERNS["qwen"])


@pytest.mark.parametrize(
    ("content", "pattern", "said"),
    [
        (RANKS, None, "Give it with --pattern"),
        (RANKS, "lama3", "Did you mean llama3?"),
        (RANKS, "(", "--pattern: tiktoken cannot read"),
        (RANKS + "YWJj\n", "qwen", "line 261 is not base64"),
        (RANKS + "YWJj 7\n", "qwen", "2 tokens have the rank 7"),
    ],
)
def test_what_is_wrong_with_a_rank_file_is_named(tmp_path, content, pattern, said):
    write_model(tmp_path, {"ranks": content})
    with pytest.raises(InputError, match=said):
        opened(tmp_path / "ranks", pattern)


@pytest.mark.slow
def test_a_rank_file_with_its_pattern_certifies(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder = write_model(tmp_path / "mine", {"mine.tiktoken": RANKS})
    arguments = ["--model", folder, "--pattern", r"\p{L}+|\p{N}{1,2}+|\s|."]
    assert tokcert("run", *arguments, "--level", "exact", "reference") == 0
    assert tokcert("compare", *arguments, "--fuzz", 200, "reference") == 0


def test_a_pattern_needs_a_rank_file(tmp_path):
    with pytest.raises(InputError, match="Drop --pattern"):
        opened(bert_folder(tmp_path, do_lower_case=True), "qwen")

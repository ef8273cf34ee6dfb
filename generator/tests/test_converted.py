"""`--converted`."""

import hashlib
import json
import os
from pathlib import Path

import pytest
from conversions import TINY, original, report_of, write_gguf
from own_files import tokcert

from tokcert.formats.tiktoken import TIKTOKEN
from tokcert_generator.converted.entries import Entries, differences
from tokcert_generator.formats.encodings import PATTERNS

DROPS_TABS = f"{Path(__file__).with_name('conversions.py')}:DropsTabs"
QUICK = ("--sweep", "none")

pytestmark = pytest.mark.usefixtures("few_cases")


def sides(findings):
    return {one["at_fault"]["side"] for one in findings if "at_fault" in one}


def test_a_right_gguf_is_certified_and_its_weights_are_not_read(tmp_path):
    model, gguf = original(tmp_path), write_gguf(tmp_path)
    digest = hashlib.sha256(gguf.read_bytes()).hexdigest()
    os.truncate(gguf, 4 * 2**30)
    code, report = report_of(tmp_path, "run", "--model", model, "--converted", gguf, "reference")
    assert (code, report["profiles"]["json-bpe"]) == (0, "certified")
    conversion = report["conversion"]
    assert conversion["converted"] == {"name": gguf.name, "format": "gguf", "sha256": digest}
    content = (model / "tokenizer.json").read_bytes()
    assert conversion["original"]["sha256"] == hashlib.sha256(content).hexdigest()
    assert "agree" in conversion["differences"][0]
    assert "no fault" in conversion["differences"][1]


@pytest.mark.slow
def test_a_wrong_pre_is_put_down_to_the_file(tmp_path):
    chosen = ["--model", original(tmp_path), "--converted", write_gguf(tmp_path, pre="gpt-2")]
    code, report = report_of(tmp_path, "run", *chosen, *QUICK, "reference")
    assert (code, sides(report["findings"])) == (1, {"file"})
    assert any("pre is gpt-2" in note and "qwen2" in note for note in report["notes"])
    assert "--converted" in report["findings"][0]["rerun"]

    code, report = report_of(tmp_path, "compare", *chosen, "--fuzz", 200, "reference")
    assert (code, sides(report["findings"])) == (1, {"file"})


def test_a_difference_that_was_seen_fails_though_no_check_meets_it(tmp_path):
    model, copy = original(tmp_path), tmp_path / "copy.json"
    document = json.loads((model / "tokenizer.json").read_bytes())
    document["model"]["vocab"]["\u0100x"] = document["model"]["vocab"].pop("\u0100")
    copy.write_text(json.dumps(document))
    chosen = ["--model", model, "--converted", copy, "--select", "prose/english*"]
    code, report = report_of(tmp_path, "run", *chosen, "tokenizers")
    assert (code, report["findings"]) == (1, [])
    assert "copy.json has another vocabulary. Entries renamed: 1" in report["problems"][0]


def test_a_wrong_engine_is_not_put_down_to_the_file(tmp_path):
    chosen = ["--model", original(tmp_path), "--converted", write_gguf(tmp_path)]
    code, report = report_of(tmp_path, "run", *chosen, *QUICK, DROPS_TABS)
    assert (code, sides(report["findings"])) == (1, {"engine"})


def ranks_and_conversion(tmp_path, digits):
    ranks = tmp_path / "mine.tiktoken"
    ranks.write_bytes((TINY / "ranks-tiny/ranks.tiktoken").read_bytes())
    document = json.loads((TINY / "json-llama3/tokenizer.json").read_bytes())
    tokens = TIKTOKEN.read_vocabulary(ranks.read_bytes(), {}).tokens
    vocab = {token: id for id, token in tokens.items()}
    halves = [(one[:at], one[at:]) for one in vocab for at in range(1, len(one))]
    document["model"] |= {"vocab": vocab, "merges": [h for h in halves if set(h) <= vocab.keys()]}
    document |= {"added_tokens": [], "post_processor": None}
    pattern = PATTERNS["cl100k_base"].replace("{1,3}+", digits).replace("$", r"\z")
    document["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"] = pattern
    (tmp_path / "new.json").write_text(json.dumps(document))
    return ["--model", ranks, "--pattern", "cl100k_base", "--converted", tmp_path / "new.json"]


@pytest.mark.slow
def test_upstream_is_not_asked_to_stream_what_only_a_rank_files_oracles_hold(tmp_path):
    chosen = ranks_and_conversion(tmp_path, "{1,3}")
    code, report = report_of(tmp_path, "run", *chosen, *QUICK, "tokenizers")
    assert (code, report["findings"]) == (0, [])


@pytest.mark.parametrize(("digits", "blamed"), [("{1,3}+", {"file"}), ("{1,3}", set())])
def test_possessive_braces_left_in_a_tokenizer_json(tmp_path, digits, blamed):
    (tmp_path / "corpus.txt").write_text("abc 91234\n9934\n")
    chosen = [*ranks_and_conversion(tmp_path, digits), "--corpus", tmp_path / "corpus.txt"]
    code, report = report_of(tmp_path, "compare", *chosen, "tokenizers")
    assert (code, sides(report["findings"])) == (len(blamed), blamed)


def test_what_differs_between_two_vocabularies():
    ours = Entries(dict(enumerate("abcdeg")), {4}, set(), ["a b", "b c", "c d"])
    theirs = Entries(dict(enumerate("acbXeaP")), set(), {4}, ["c d", "a b", "a a"])
    assert differences(ours, theirs) == [
        'Entries lost: 1, such as "g" at 5.',
        'Entries renamed: 1, such as "d" to "X" at 3.',
        'Entries moved: 2, such as "b" from 1 to 2; "c" from 2 to 1.',
        'Token types changed: 1, such as "e" from special to added.',
        'Merges lost: 1, such as "b c".',
        'Merges added: 1, such as "a a".',
        'The merges are in another order, from "a b" on.',
        "Ids that the original does not use, which is no fault: 1.",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "does not start with GGUF"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (b"GGUF\3\0\0\0" + bytes(16), "no usable vocabulary"),
        (b"GGUF\3\0\0\0" + bytes(8) + b"\1" + bytes(7) + b"\xff" * 8, "its metadata is over"),
        (b"GGUF\3\0\0\0" + bytes(8) + b"\1" + bytes(9), "ends in the middle"),
    ],
)
def test_a_bad_gguf_is_named(tmp_path, capsys, content, cause):
    (tmp_path / "x.gguf").write_bytes(content)
    assert tokcert("run", "--model", "gpt2", "--converted", tmp_path / "x.gguf", "reference") == 2
    assert cause in capsys.readouterr().err


def test_a_gguf_needs_its_own_original(tmp_path, capsys):
    gguf = write_gguf(tmp_path)
    for arguments, said in (
        (["--model", gguf], "the GGUF as --converted"),
        (["--converted", gguf], "Give that as --model"),
        (["--model", "gpt2", "--converted", gguf], "converted from another model"),
    ):
        assert tokcert("run", *arguments, "reference") == 2
        assert said in capsys.readouterr().err


@pytest.mark.slow
def test_overflow_is_asked_of_a_model_that_truncates(tmp_path):
    model = original(tmp_path, "windows-template")
    code, report = report_of(tmp_path, "run", "--model", model, "--select", "word*", "reference")
    assert code == 0
    assert report["features"]["json-overflow-options"]["overflow"] == "partial"
    assert report["cases"]["word_ids_and_overflow/long-text"]["passed"]

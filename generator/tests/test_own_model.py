"""`--model`, and a team's own spec."""

import json
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
from conversions import TINY, report_of
from own_files import VOCAB, bert_folder, tokcert, write_model
from shipped_models import chat_folder

from tokcert.console.errors import InputError
from tokcert_generator.own_model import cache
from tokcert_generator.own_model.model import open_model
from tokcert_generator.own_model.selection import plan_own_model
from tokcert_reference.adapter import ReferenceAdapter

UNIGRAM = """{"padding": {"strategy": {"Fixed": 8}, "direction": "Right", "pad_id": 0,
 "pad_type_id": 0, "pad_token": "a"}, "truncation" :{"max_length": 2, "strategy": "LongestFirst",
 "stride": 0}, "model": {"type": "Unigram", "unk_id": 0, "vocab": [["padding", -1.50000e0]]}}"""
PAIR = {"vocab.json": {"a": 0, "b": 1, "ab": 2}, "merges.txt": "#version: 0.2\na b\n"}


def opened(path, lowercase=None):
    with open_model(str(path), None if lowercase is None else {"lowercase": lowercase}) as own:
        return own


def only_model(path, lowercase=None):
    (model,) = opened(path, lowercase).models.values()
    return model


def test_options_and_added_tokens_come_from_the_files_beside_a_vocabulary(tmp_path):
    bert_folder(tmp_path, do_lower_case=True, strip_accents=False, tokenize_chinese_chars=False)
    write_model(tmp_path, {"added_tokens.json": {"<new>": len(VOCAB)}})
    model = only_model(tmp_path / "vocab.txt")
    flags = [model.options[key] for key in ("lowercase", "strip_accents", "handle_chinese_chars")]
    added = {one["content"]: one["id"] for one in model.options["added_tokens"]}
    assert (model.profile, flags) == ("bert", [True, False, False])
    assert added == {"[PAD]": 0, "[UNK]": 1, "[CLS]": 2, "<new>": len(VOCAB)}


def test_lowercasing_is_asked_for_and_never_guessed(tmp_path):
    bert_folder(tmp_path)
    with pytest.raises(InputError, match="Give --lowercase or --no-lowercase"):
        opened(tmp_path)
    assert only_model(tmp_path, lowercase=True).options["strip_accents"] is True


def test_a_folder_gives_every_format_and_a_file_its_own(tmp_path):
    write_model(tmp_path, PAIR | {"tokenizer.json": UNIGRAM})
    assert [model.profile for model in opened(tmp_path).models.values()] == ["gpt2", "json-unigram"]
    assert only_model(tmp_path / "merges.txt").format == "vocab_merges"


def test_padding_and_truncation_go_and_nothing_else_is_respelled(tmp_path):
    own = opened(write_model(tmp_path, {"tokenizer.json": UNIGRAM}))
    copy, as_saved, for_overflow = own.files.values()
    assert as_saved.decode() == UNIGRAM
    assert copy.decode() == '{"padding": null, "truncation" :null,' + UNIGRAM.partition("0},")[2]
    assert json.loads(for_overflow)["truncation"]["max_length"] == 2
    assert "sets truncation and padding" in own.notes[1]
    assert (tmp_path / "tokenizer.json").read_text() == UNIGRAM


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_dropped_and_said(tmp_path, encoding):
    own = opened(write_model(tmp_path, {"vocab.txt": "[UNK]\r\né\r\n".encode(encoding)}), False)
    assert list(own.files.values()) == ["[UNK]\né\n".encode()]
    assert "byte order mark" in own.notes[1]


@pytest.mark.parametrize(
    ("files", "given", "complaint"),
    [
        ({}, "", "holds no vocab.txt, .* or tekken.json"),
        ({}, "vocab.txt", "no such file"),
        ({"vocab.json": {"a": 0}}, "vocab.json", "Put its merges.txt beside it"),
        (PAIR | {"merges.txt": "a c\n"}, "", "upstream cannot load this as vocab_merges"),
        (PAIR | {"merges.txt": "#version: 0.2\ra b\r"}, "", "end in CR alone"),
        (PAIR | {"merges.txt": "#version: 0.2\na b\n\n"}, "", "line 3 is not two tokens"),
        ({"tokenizer.json": UNIGRAM[:-9]}, "", "not valid JSON"),
        ({"layers.json": {"layers": [2]}}, "layers.json", "is no tokenizer.json"),
        ({"a.model": "version https://git-lfs.github.com/spec/v1"}, "", "Git LFS pointer"),
        ({"a.model": b"\x0a\xff\xff"}, "", "upstream cannot load this as sentencepiece"),
        ({"vocab.txt": "a\n", "tokenizer_config.json": {"do_lower_case": "no"}}, "", "true or"),
        (PAIR | {"vocab.json": {"a": "0"}}, "vocab.json", "the id of 'a' is not a whole number"),
    ],
)
def test_a_bad_model_is_named_with_its_cause(tmp_path, files, given, complaint):
    with pytest.raises(InputError, match=complaint):
        opened(write_model(tmp_path, files) / given)


def test_a_case_keeps_its_rule_only_where_that_rule_holds(tmp_path):
    plan = plan_own_model(opened(bert_folder(tmp_path, do_lower_case=False)), edges_only=True)
    (cases,) = plan.cases.values()
    rules = {rule for case in cases for rule in case.rules}
    assert {"0201.cased-untouched", "0146.keeps-unassigned"} <= rules
    assert not {"0144.lowercases", "0211.contractions", "0202.crlf"} & rules
    assert "bert/lowercased.texts" in {case.id for case in cases}


@pytest.mark.slow
def test_a_model_that_the_reference_refuses_and_upstream_half_answers(
    tmp_path, monkeypatch, capsys
):
    """It has no unknown token and no decoder, and a pattern that the reference cannot read."""
    split = {"type": "Split", "pattern": {"Regex": r"\X"}, "behavior": "Isolated", "invert": False}
    words = {"type": "WordLevel", "unk_token": "?!", "vocab": {c: i for i, c in enumerate("ab c")}}
    folder = write_model(
        tmp_path / "my modèle", {"tokenizer.json": {"pre_tokenizer": split, "model": words}}
    )
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert tokcert("run", "--model", folder, "tokenizers") == 0
    first = capsys.readouterr()
    for said in ("The reference does not reproduce", "were left out", "is not swept", "certified"):
        assert said in first.out

    (entry,) = (tmp_path / "cache/tokcert/oracles").iterdir()
    assert tokcert("run", "--model", folder, "tokenizers") == 0
    assert capsys.readouterr() == (first.out, "")
    assert tokcert("run", "--oracles", entry, "--sweep", "full", "tokenizers") == 2
    assert "only the edges" in capsys.readouterr().err

    sound = shutil.copytree(entry, tmp_path / "sound")
    monkeypatch.setattr(cache, "plan_own_model", lambda own, edges_only: None)
    monkeypatch.setattr(cache, "generate", lambda plan, folder: shutil.copytree(sound, folder))
    (entry / "unicode.json").write_text("{")
    assert tokcert("run", "--model", folder, "tokenizers") == 0
    assert capsys.readouterr().out == first.out
    assert (entry / "unicode.json").read_bytes() == (sound / "unicode.json").read_bytes()


class ReadsTheFolder(ReferenceAdapter):
    """As transformers.js, it needs the tokenizer_config.json beside its file."""

    seen = None

    def load(self, **request):
        path = Path(request["path"])
        folder = path if path.is_dir() else path.parent
        files = {one.name: one.read_bytes() for one in folder.iterdir()}
        ReadsTheFolder.seen[request["format"], request["model"]] = files
        super().load(**request)


@pytest.mark.slow
def test_an_adapter_gets_the_users_own_files(tmp_path, monkeypatch, few_cases):
    padding = {
        "strategy": {"Fixed": 9},
        "direction": "Right",
        "pad_id": 0,
        "pad_type_id": 0,
        "pad_token": "!",
    }
    folder = chat_folder(
        tmp_path / "mine", {"tokenizer.json": {"padding": padding}}, {"own.py": ""}
    )
    monkeypatch.setattr(ReadsTheFolder, "seen", seen := {})
    monkeypatch.setattr("tokcert_reference.adapter.ReferenceAdapter", ReadsTheFolder)
    assert tokcert("run", "--model", folder, "--sweep", "none", "reference") == 0
    own = {path.name: path.read_bytes() for path in folder.glob("*.json")}
    assert seen["model_folder", "mine"] == seen["tokenizer_json", "mine-as-saved"] == own
    assert seen["tokenizer_json", "mine"].keys() == own.keys()


@pytest.mark.slow
def test_a_tekken_json_is_a_model(tmp_path, few_cases):
    model = shutil.copy(TINY / "tekken-listed/tekken.json", tmp_path)
    for adapter in ("mistral-common", "reference"):
        code, report = report_of(tmp_path, "run", "--model", model, adapter)
        assert (code, report["profiles"]["tekken"]) == (0, "certified")


def test_a_hub_id_fetches_tokenizer_files_alone(tmp_path, monkeypatch):
    asked = {}

    def download(repository, **keys):
        asked.update(keys, repository=repository)
        return write_model(tmp_path / "abc123", PAIR)

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    own = opened("team/their-model@v2")
    assert (asked["repository"], asked["revision"]) == ("team/their-model", "v2")
    assert all(
        name.endswith((".json", ".txt", ".model", ".model.v*", ".tiktoken", ".jinja"))
        for name in asked["allow_patterns"]
    )
    assert "team/their-model at abc123" in own.notes[0]


@pytest.mark.parametrize("command", ["run", "compare"])
def test_without_the_extra_it_says_what_to_install(command, monkeypatch, capsys):
    def missing(name):
        raise metadata.PackageNotFoundError(name)

    monkeypatch.setattr(metadata, "version", missing)
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    assert tokcert(command, "--model", "gpt2", "reference") == 2
    assert "pip install '.[generate]'" in capsys.readouterr().err


def test_a_team_keeps_its_own_adrs_cases_and_model(tmp_path, capsys):
    spec = tmp_path / "decisions"
    # The number is also that of a bundled ADR.
    front = 'id = "0013"\ntitle = "T"\nstatus = "proposed"\ndate = 2026-01-01\namends = ["0200"]'
    rule = '[[rule]]\nid = "0013.ours"\ntext = "Ours."'
    model = 'name = "ours"\nformat = "vocab_txt"\nprofile = "ours"\npath = "vocab.txt"'
    case = (
        '[[case]]\nid = "one"\nrules = ["0013.ours", "0013.ids-from-file", "0200.longest-match"]\n'
        'models = ["ours", "wordpiece-seed@vocab_txt"]\ntexts = ["ab"]\n'
    )
    write_model(bert_folder(spec), {"models.toml": f"[[model]]\n{model}"})
    write_model(spec / "adr", {"0013-ours.md": f"+++\n{front}\n{rule}\n+++\nWhy."})
    write_model(spec / "cases", {"team.toml": case})
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    assert tokcert("adr", "index", "--dir", spec) == 0
    assert tokcert("adr", "check", "--dir", spec) == 0
    assert tokcert("generate", "--spec", spec) == 0
    (group,) = json.loads((tmp_path / "oracles/ours.json").read_text())["groups"]
    assert group["inputs"][0]["ids"] == [VOCAB.index("a"), VOCAB.index("##b")]

    write_model(spec / "cases", {"team.toml": case.replace("0013.ours", "0144.drops-unassigned")})
    assert tokcert("adr", "check", "--dir", spec) == 1
    said = capsys.readouterr().out
    assert "Cite 0146.keeps-unassigned" in said
    assert said.count("has no case") == 1

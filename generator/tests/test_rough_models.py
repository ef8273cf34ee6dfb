"""A pattern that backtracks for ever, and a model that git would respell."""

import json
import subprocess

import pytest
from conversions import TINY
from own_files import tokcert, write_model

from tokcert.suite.loaded import Refusal
from tokcert.suite.model import Model
from tokcert.swapping import time_limit
from tokcert.swapping.reloading import Reloader


def test_the_reference_gives_up_on_a_pattern_once(tmp_path, monkeypatch):
    document = json.loads((TINY / "json-qwen2/tokenizer.json").read_bytes())
    document["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"] = r"(\w+\s?)+@"
    write_model(tmp_path, {"tokenizer.json": document})
    monkeypatch.setattr(time_limit, "_SECONDS", 0.2)
    reloader = Reloader(Model("slow", "tokenizer_json", "tokenizer.json"), tmp_path)
    assert reloader.load({}).ids(["a"]) != [[]]
    for text in ("a" * 60, "a"):
        with pytest.raises(Refusal, match="ran out of time"):
            reloader.load({}).ids([text])


def test_generated_oracles_survive_git(tmp_path):
    model = write_model(tmp_path / "mine", {"vocab.txt": "[UNK]\r\na\r\n##b\r\n"})
    case = '[[case]]\nid = "a"\nrules = ["0237.same-ids"]\nmodels = ["mine"]\ntexts = ["ab"]\n'
    spec, out = (
        write_model(tmp_path / "spec/cases", {"one.toml": case}).parent,
        tmp_path / "repo/oracles",
    )
    assert tokcert("generate", "--spec", spec, "--model", model, "--lowercase", "--out", out) == 0
    (out.parent / ".gitattributes").write_text("* text=auto eol=lf\n")
    for step in (
        ["init"],
        ["add", "."],
        ["checkout-index", "--all", f"--prefix={tmp_path}/clone/"],
    ):
        subprocess.run(["git", *step], cwd=out.parent, check=True, capture_output=True)
    assert b"\r\n" in (tmp_path / "clone/oracles/models/mine/vocab.txt").read_bytes()
    assert tokcert("run", "--oracles", tmp_path / "clone/oracles", "reference") == 0

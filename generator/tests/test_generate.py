import json
import socket
from importlib import metadata

import pytest
import tokenizers

from tokcert_tools.cli import main

ADR = """+++
id = "0001"
title = "Words"
status = "proposed"
date = 2026-01-01

[[rule]]
id = "0001.old"
text = "Shortest first."

[[rule]]
id = "0001.other"
text = "Something else."
+++
"""
AMENDMENT = """+++
id = "0002"
title = "Longer words"
status = "proposed"
date = 2026-01-02
amends = ["0001"]

[[rule]]
id = "0002.longest"
text = "Longest first."
replaces = ["0001.old"]
+++
"""
MODELS = """[[model]]
name = "small"
format = "vocab_txt"
profile = "small"
vocab = ["[UNK]", "to", "token", "##ize"]
"""
CASES = """[[case]]
id = "longest"
rules = ["0002.longest"]
models = ["small"]
texts = ["tokenize"]
claim.tokens = ["token", "##ize"]

[[case]]
id = "other"
rules = ["0001.other"]
models = ["small"]
texts = ["to"]
"""


@pytest.fixture
def spec(tmp_path):
    files = {"adr/0001-a.md": ADR, "adr/0002-b.md": AMENDMENT, "models.toml": MODELS}
    for name, text in (files | {"cases/words.toml": CASES}).items():
        path = tmp_path / "a spéc" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "a spéc"


def generate(spec, *arguments):
    return main(["generate", "--spec", str(spec), *arguments])


def contents(spec):
    folder = spec.parent / "oracles"
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(spec, old, new, name="cases/words.toml"):
    text = (spec / name).read_text()
    assert old in text
    (spec / name).write_text(text.replace(old, new))


def test_oracles_are_upstreams_answers_offline_and_the_same_each_time(spec, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    assert generate(spec) == 0
    first, out = contents(spec), spec.parent / "oracles"
    model = tokenizers.models.WordPiece.from_file(str(out / "models/tiny/small/vocab.txt"))
    record = json.loads(first[out / "small.json"])["groups"][0]["inputs"][0]
    assert record["ids"] == [token.id for token in model.tokenize("tokenize")]
    assert generate(spec) == generate(spec, "--check") == 0
    assert contents(spec) == first


def test_check_names_the_case_that_differs_and_writes_nothing(spec, capsys):
    generate(spec)
    before = contents(spec)
    edit(spec, '["to"]', '["to to"]')
    assert generate(spec, "--check") == 1
    out = capsys.readouterr().out
    assert "words/other on small@vocab_txt differs" in out
    assert "words/longest" not in out
    assert contents(spec) == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"token", "##ize"]', '"to", "##ken"]', 'but upstream gives ["token", "##ize"]'),
        ('claim.tokens = ["token", "##ize"]', 'claim.same_as = "to"', "claims same_as"),
        ('claim.tokens = ["token", "##ize"]', "claim.refused = true", "must be refused"),
        ("0002.longest", "0001.old", "which 0002 replaced. Cite 0002.longest."),
        ('texts = ["to"]', 'txts = ["to"]', "unknown key 'txts'. Did you mean texts?"),
        ('["small"]', '["smal"]', "Did you mean small?"),
        ('id = "other"', 'id = "longest"', "appears twice"),
        ('["to"]', "[[97, 55296]]", "has a lone surrogate"),
        ('["to"]', '[{text = "a", pair = "b"}]', "uses pairs"),
        ('["to"]', '["to"', "is not valid TOML"),
        ('["to"]', '\xa0["to"]', "That is U+00A0"),
        ('["to"]', '[{text = "a", times = 3.0}]', "3.0 is not of type 'integer'"),
        ('[[case]]\nid = "longest"', 'format_version = 2\n[[case]]\nid = "x"', "Upgrade tokcert"),
    ],
)
def test_a_bad_case_is_named_and_leaves_the_oracles_alone(spec, capsys, old, new, message):
    generate(spec)
    before = contents(spec)
    edit(spec, old, new)
    assert generate(spec) == 2
    error = capsys.readouterr().err
    assert message in error
    assert "words.toml" in error
    assert contents(spec) == before
    assert {path.name for path in spec.parent.iterdir()} == {spec.name, "oracles"}


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_a_spec_saved_another_way_gives_the_same_oracles(spec, encoding, newline):
    generate(spec)
    for path in filter(lambda path: path.is_file(), spec.rglob("*")):
        path.write_text(path.read_text(), encoding=encoding, newline=newline)
    assert generate(spec, "--check") == 0


def test_another_upstream_version_is_refused_by_name(spec, capsys, monkeypatch):
    real = metadata.version
    monkeypatch.setattr(metadata, "version", lambda n: "1.0.0" if n == "tokenizers" else real(n))
    assert generate(spec) == 2
    assert "tokenizers 1.0.0 is installed" in capsys.readouterr().err


def test_other_files_survive_and_stale_ones_go(spec):
    generate(spec)
    out = spec.parent / "oracles"
    (out / "notes.txt").write_text("mine")
    edit(spec, 'profile = "small"', 'profile = "renamed"', "models.toml")
    assert generate(spec) == 0
    assert (out / "notes.txt").read_text() == "mine"
    assert not (out / "small.json").exists()


def test_a_folder_of_other_things_is_not_replaced(spec, capsys):
    assert generate(spec, "--out", str(spec / "cases")) == 2
    assert "holds other files" in capsys.readouterr().err

"""A new format and a new operation go from case to verdict by the steps in docs/architecture.md."""

import json
import sys

import pytest
from running import tokcert
from toy_format import HISTOGRAM, LETTER_LIBRARY, LETTERS, LettersHandler

from tokcert.formats import FORMATS
from tokcert.protocol import host
from tokcert.protocol.operations import OPERATIONS
from tokcert.storage import schemas
from tokcert_generator import formats
from tokcert_generator.authorities.authority import AUTHORITIES

MODELS = """
[[model]]
name = "abc"
format = "letters"
profile = "letters"
vocab = ["a", "b", "c"]
"""
CASES = """
[[case]]
id = "ids"
rules = ["0237.same-ids"]
profiles = ["letters"]
texts = [{text = "cab", claim.tokens = ["c", "a", "b"]}]

[[case]]
id = "counts"
rules = ["0237.same-ids"]
profiles = ["letters"]
op = "histogram"
scale = 10
texts = [{input = {in = "ab", of = ["a", "b"]}}, {input = {in = "aab", of = ["a", "b", "c"]}}]
"""
PORT = """
import json, sys
features, most = json.loads(sys.argv[1])
for request in map(json.loads, sys.stdin):
    texts = request.get("texts", [])
    print(json.dumps({"id": request["id"]} | {
        "hello": dict(protocol=1, name="port", version="1", formats=["letters"], features=features),
        "load": {},
        "encode": {"ids": [["abc".index(letter) for letter in text] for text in texts]},
        "histogram": {"counts": [
            [request["scale"] * min(most, query["in"].count(one)) for one in "ab"]
            for query in request.get("queries", [])
        ]},
    }[request["op"]]), flush=True)
"""


@pytest.fixture
def oracles(tmp_path, monkeypatch):
    monkeypatch.setitem(FORMATS, "letters", LETTERS)
    monkeypatch.setattr(formats, "HANDLERS", [LettersHandler(), *formats.HANDLERS])
    monkeypatch.setitem(AUTHORITIES, "pytest", LETTER_LIBRARY)
    monkeypatch.setitem(OPERATIONS, "histogram", HISTOGRAM)
    monkeypatch.setitem(host.OPERATIONS, "histogram", (("queries", "scale"), "counts"))
    for name, part, key, new in [
        ("models", "model", "format", "letters"),
        ("manifest", "model", "format", "letters"),
        ("report", "example", "format", "letters"),
        ("cases", "case", "op", "histogram"),
        ("report", "example", "aspect", "counts"),
    ]:
        listed = schemas._validator(name).schema["$defs"][part]["properties"][key]
        monkeypatch.setitem(listed, "enum", [*listed["enum"], new])
    case_keys = schemas._validator("cases").schema["$defs"]["case"]["properties"]
    monkeypatch.setitem(case_keys, "scale", {"type": "integer"})
    (tmp_path / "spec/cases").mkdir(parents=True)
    (tmp_path / "spec/models.toml").write_text(MODELS)
    (tmp_path / "spec/cases/toy.toml").write_text(CASES)
    outcome = tokcert("generate", "--spec", tmp_path / "spec")
    assert outcome.code == 0, outcome.err
    return tmp_path / "oracles"


def certify(oracles, features, most, *options):
    views = {kind: oracles.with_name(kind) for kind in ("json", "html", "junit", "markdown")}
    flags = [word for kind, path in views.items() for word in (f"--{kind}", path)]
    port = [sys.executable, "-c", PORT, json.dumps([features, most])]
    outcome = tokcert("run", "--oracles", oracles, *flags, *options, "--", *port)
    assert tokcert("matrix", views["json"]).code == 0
    report = json.loads(views["json"].read_text())
    verdicts = report["profiles"]["letters"], report["features"]["letters"]["histogram"]
    return outcome, verdicts


def test_a_toy_format_and_operation_get_their_verdicts(oracles):
    right, verdicts = certify(oracles, ["histogram"], most=9)
    assert (right.code, verdicts) == (0, ("certified", "certified"))

    plain, verdicts = certify(oracles, [], most=1)
    assert (plain.code, verdicts) == (0, ("certified", "not claimed"))

    wrong, verdicts = certify(oracles, ["histogram"], most=1)
    assert (wrong.code, verdicts) == (1, ("certified", "failed"))
    for line in (
        'histogram {"in": "aab", "of": ["a", "b", "c"]}   on abc (letters), scaled',
        "expected  counts [20, 10, 0]",
        "actual    counts [10, 10]",
    ):
        assert line in wrong.out


def test_its_failures_can_be_known(oracles):
    known = ["--known-failures", oracles.with_name("known.toml")]
    assert certify(oracles, ["histogram"], 1, *known, "--update-known-failures")[0].code == 0
    assert certify(oracles, ["histogram"], 1, *known)[0].code == 0
    assert certify(oracles, ["histogram"], 0, *known)[0].code == 1

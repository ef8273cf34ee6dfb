"""`tokcert compare`, against upstream with planted bugs."""

import json
from pathlib import Path

import pytest
import tomli
from own_files import bert_folder, tokcert, write_model

from tokcert.storage.schemas import validate
from tokcert_generator.compare.live_faults import LiveFaults

PLANTED = Path(__file__).with_name("planted.py")
EXTENSION_E = "\U0002b820"


@pytest.fixture
def compare(tmp_path):
    model = bert_folder(tmp_path / "mine", do_lower_case=False)

    def run(bug, lines, *options):
        corpus, report = tmp_path / "corpus.txt", tmp_path / "report.json"
        corpus.write_text("\n".join(lines), encoding="utf-8")
        source = ["--corpus", corpus] if lines else []
        adapter = f"{PLANTED}:{bug}"
        code = tokcert("compare", "--model", model, *source, "--json", report, *options, adapter)
        document = json.loads(report.read_text())
        validate(document, "comparison", report)
        return code, document["comparisons"][0]

    return run


@pytest.fixture
def unnamed(monkeypatch):
    """Trying the catalogue is the slowest part."""
    monkeypatch.setattr(LiveFaults, "fault_of", lambda *_: None)


def causes(comparison):
    return [
        (cause["examples"][0]["text"], cause["documents"], cause["first"])
        for cause in comparison["causes"]
    ]


def test_each_bug_is_counted_shrunk_and_printed_as_a_case(compare, tmp_path, capsys):
    lines = ["all is well", "the aqzxb fox", "PIN 77;KK, or qzx", "fine", "lastqzx"]
    code, found = compare("TwoBugs", lines)
    assert (code, found["documents"], found["differing_documents"]) == (1, 5, 3)
    assert causes(found) == [("qzx", 3, 2), ("7;K", 1, 3)]

    printed = capsys.readouterr().out
    write_model(tmp_path / "spec/cases", {"found.toml": printed[printed.index("# Save as") :]})
    assert tokcert("generate", "--spec", tmp_path / "spec", "--model", tmp_path / "mine") == 0
    assert tokcert("run", "--oracles", tmp_path / "oracles", "tokenizers") == 0
    assert tokcert("run", "--oracles", tmp_path / "oracles", f"{PLANTED}:TwoBugs") == 1


@pytest.mark.parametrize("command", ["run", "compare"])
@pytest.mark.parametrize("given", ["mine", "mine/vocab.txt"])
@pytest.mark.parametrize("target", ["mine/tokenizer_config.json", "a.py", "mine", "a.py/x.json"])
def test_a_report_never_replaces_an_input(tmp_path, capsys, command, given, target):
    bert_folder(tmp_path / "mine", do_lower_case=False)
    write_model(tmp_path, {"a.py": "class A: pass"})
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    options = ["--model", tmp_path / given, "--json", tmp_path / target]
    assert tokcert(command, *options, f"{tmp_path / 'a.py'}:A") == 2
    assert "Give another path" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_fuzzing_finds_a_bug_unaided_whatever_the_jobs(compare, unnamed):
    code, found = compare("Bigram", [], "--fuzz", 3000, "--seed", 1)
    assert (code, causes(found)[0][0]) == (1, "qz")
    assert compare("Bigram", [], "--fuzz", 3000, "--seed", 1, "--jobs", 2) == (code, found)


def test_what_core_accepts_is_counted_apart_and_fails_exact_alone(compare):
    lines = ["plain", f"a{EXTENSION_E}b", f"a{EXTENSION_E}b c\u2e4fd"]
    code, found = compare("TwoLiberties", lines)
    assert (code, found["differing_documents"], found["exact_only_documents"]) == (0, 0, 2)
    assert compare("TwoLiberties", lines[:2], "--level", "exact")[0] == 1


def test_shrinking_does_not_slide_into_what_core_accepts(compare, unnamed):
    code, found = compare("PadsExtensionEAndTrigram", [f"qzx and then a{EXTENSION_E}b"])
    assert [cause["rules"] for cause in found["causes"]] == [[], ["0210.cjk-range"]]
    assert (code, causes(found)[0][0]) == (1, "qzx")


def test_a_tie_is_exact_only_and_a_worse_path_is_not(tmp_path, unnamed):
    vocab = [
        ["<unk>", 0],
        ["l", -1.1],
        ["ll", -1.6],
        ["m", -1],
        ["mm", -1.5],
        ["n", -1],
        ["nm", -1],
    ]
    model = {"model": {"type": "Unigram", "unk_id": 0, "vocab": vocab}}
    write_model(tmp_path, {"tokenizer.json": model, "corpus.txt": "lll\nnm\nlll nm"})
    report, corpus = tmp_path / "report.json", tmp_path / "corpus.txt"
    tokcert(
        "compare", "--model", tmp_path, "--corpus", corpus, "--json", report, f"{PLANTED}:Repaths"
    )
    (found,) = json.loads(report.read_text())["comparisons"]
    assert (found["differing_documents"], found["exact_only_documents"]) == (2, 1)
    assert causes(found) == [("nm", 2, 2), ("lll", 2, 1)]
    assert found["causes"][1]["rules"] == ["0210.ties"]


def test_diff_says_that_it_does_not_read_a_comparison(compare, tmp_path, capsys):
    compare("TwoBugs", ["fine"])
    assert tokcert("diff", tmp_path / "report.json", tmp_path / "report.json") == 2
    assert "is a report of `compare`" in capsys.readouterr().err


def test_a_catalogued_fault_names_the_rule(compare):
    (cause,) = compare("DropsUnassigned", ["x\u0378y", "so \U0001fae9"])[1]["causes"]
    assert cause["case"].isascii()
    assert tomli.loads(cause["case"])["case"][0]["texts"] == ["\u0378", "\U0001fae9"]
    assert (cause["rules"], cause["documents"]) == (["0146.keeps-unassigned"], 2)


def test_a_crash_costs_its_own_document_alone(compare):
    code, found = compare("Crashes", ["before", "aqzx", "after"])
    assert (code, found["documents"], found["differing_documents"]) == (1, 3, 1)
    assert (found["causes"][0]["kind"], causes(found)) == ("crash", [("qzx", 1, 2)])


def test_work_is_bounded_when_nearly_everything_differs(compare, unnamed, monkeypatch):
    monkeypatch.setattr("tokcert_generator.compare.causes.MAX_SHRINKS", 3)
    code, found = compare("Reverses", [f"{a}{b}" for a in "!#$%&" for b in "()*+-"])
    assert (code, found["differing_documents"]) == (1, 25)
    assert [cause["kind"] for cause in found["causes"]] == ["ids"] * 3 + ["not examined"]


def test_added_tokens_are_not_sent_undeclared_and_nothing_compared_is_no_pass(compare):
    code, found = compare("NoAddedTokens", ["a [CLS] b"])
    assert (code, found["documents"], found["skipped"]) == (3, 0, 1)

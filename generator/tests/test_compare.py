"""`tokcert compare`, against upstream with planted bugs."""

import json
import shlex
from pathlib import Path

import pytest
import tomli
from own_files import bert_folder, tokcert, write_model

from tokcert.diagnosis.naming import Namer
from tokcert.storage.schemas import validate
from tokcert_generator.compare import findings

PLANTED = Path(__file__).with_name("planted.py")
EXTENSION_E = "\U0002b820"


@pytest.fixture
def compare(tmp_path):
    model = bert_folder(tmp_path / "mine", do_lower_case=False)

    def run(bug, lines, *options):
        corpus, report = tmp_path / "corpus.txt", tmp_path / "report.json"
        corpus.write_text("\n".join(lines), encoding="utf-8")
        source = ["--corpus", corpus] if lines else []
        views = [f"--{view}={tmp_path / view}" for view in ("html", "junit", "markdown")]
        adapter = f"{PLANTED}:{bug}"
        code = tokcert(
            "compare",
            "--model",
            model,
            *source,
            "--json",
            report,
            *views,
            *options,
            adapter,
            apart=bug == "Crashes",
        )
        document = json.loads(report.read_text())
        validate(document, "report", report)
        return code, document | document["comparisons"][0]

    return run


@pytest.fixture
def unnamed(monkeypatch):
    """Trying the catalogue is the slowest part."""
    monkeypatch.setattr(Namer, "name", lambda *_: None)
    monkeypatch.setattr(findings, "_probes", lambda *_: {})


def causes(comparison):
    return [
        (one["example"]["text"], one["count"], one["in_documents"]["first"])
        for one in comparison["findings"]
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


@pytest.mark.slow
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
    assert [one["rules"] for one in found["findings"]] == [[]]
    assert [one["rule"] for one in found["core_only"]] == ["0210.cjk-range"]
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
    found = json.loads(report.read_text())
    (counts,), (tie,) = found["comparisons"], found["core_only"]
    assert (counts["differing_documents"], counts["exact_only_documents"]) == (2, 1)
    assert causes(found) == [("nm", 2, 2)]
    assert (tie["rule"], tie["count"], tie["example"]["text"]) == ("0210.ties", 2, "lll")


def test_a_comparison_has_every_view_and_a_rerun(compare, unnamed, tmp_path):
    (finding,) = compare("TwoBugs", ["fine", "aqzx"])[1]["findings"]
    for view in ("html", "junit", "markdown"):
        shown = (tmp_path / view).read_text()
        assert "1 document, 1 token, first at line 2" in shown
        assert "failed: the ids of vocab.txt, against upstream" in shown
    assert tokcert(*shlex.split(finding["rerun"])[1:]) == 1


def test_diff_reads_comparisons(compare, unnamed, tmp_path, capsys):
    for bug in ("Planted", "TwoBugs"):
        compare(bug, ["fine", "aqzx"])
        (tmp_path / "report.json").rename(tmp_path / bug)
    assert tokcert("diff", tmp_path / "TwoBugs", tmp_path / "Planted") == 0
    assert tokcert("diff", tmp_path / "Planted", tmp_path / "TwoBugs") == 1
    assert "worse    corpus/documents: 2 passed, 0 failed -> 1 passed" in capsys.readouterr().out


@pytest.mark.parametrize(("options", "code"), [([], 3), (["--format", "vocab_txt"], 1)])
def test_a_declined_model_is_no_pass(compare, options, code, tmp_path):
    arguments = ["--model", tmp_path / "mine", *options, f"{PLANTED}:Declines"]
    assert tokcert("compare", *arguments) == code


@pytest.mark.slow
def test_a_catalogued_fault_names_the_rule(compare):
    (cause,) = compare("DropsUnassigned", ["x\u0378y", "so \U0001fae9"])[1]["findings"]
    assert cause["in_documents"]["case"].isascii()
    assert tomli.loads(cause["in_documents"]["case"])["case"][0]["texts"] == [
        "\U0001fae9",
        "\u0378",
    ]
    assert (cause["rules"], cause["count"]) == (["0146.keeps-unassigned"], 2)


def test_a_crash_costs_its_own_document_alone(compare):
    code, found = compare("Crashes", ["before", "aqzx", "after"])
    assert (code, found["documents"], found["differing_documents"]) == (1, 3, 1)
    assert found["findings"][0]["example"]["trouble"].startswith("crash")
    assert causes(found) == [("qzx", 1, 2)]


def test_work_is_bounded_when_nearly_everything_differs(compare, unnamed, monkeypatch):
    monkeypatch.setattr("tokcert_generator.compare.counting.MAX_SHRINKS", 3)
    code, found = compare("Reverses", [f"{a}{b}" for a in "!#$%&" for b in "()*+-"])
    assert (code, found["differing_documents"]) == (1, 25)
    assert [bool(one["example"]) for one in found["findings"]] == [True, False]
    assert "not examined" in found["findings"][-1]["explanation"]


def test_added_tokens_are_not_sent_undeclared_and_nothing_compared_is_no_pass(compare):
    code, found = compare("NoAddedTokens", ["a [CLS] b"])
    assert (code, found["documents"], found["skipped"]) == (3, 0, 1)


def test_a_key_of_the_corpus_is_no_command_to_a_ci_log(compare, tmp_path, capsys):
    (tmp_path / "c.jsonl").write_text(json.dumps({"a\n::error::x": "b"}))
    arguments = ["--model", tmp_path / "mine", "--corpus", tmp_path / "c.jsonl", "tokenizers"]
    assert tokcert("compare", *arguments) == 2
    assert "\n\\u003a:error::x" in capsys.readouterr().err


def test_a_chat_template_is_said_not_to_be_checked(compare, tmp_path, capsys):
    write_model(tmp_path / "mine", {"chat_template.jinja": "{{ messages }}"})
    assert compare("Planted", ["a"])[0] == 0
    assert "Not checked: the model's chat template." in capsys.readouterr().out

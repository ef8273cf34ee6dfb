"""Runs that check too little to pass, and verdicts that must not look like more than they are."""

import json
import re

import pytest
from running import HERE, certify, tokcert
from toy import Toy


def adapter(name):
    return f"{HERE / 'half_ports.py'}:{name}"


@pytest.mark.slow
def test_a_certified_options_profile_is_not_enough_unless_it_was_named(tmp_path):
    outcome = certify(tmp_path, adapter("DeclinesStock"))
    assert (outcome.code, outcome.report["profiles"]["gpt2-options"]) == (3, "certified")
    assert outcome.report["models"] == {"gpt2@vocab_merges": "not claimed"}
    assert "no stock profile is certified" in outcome.out
    assert tokcert("run", adapter("DeclinesStock"), "--profile", "gpt2-options").code == 0


@pytest.mark.parametrize("narrowing", ["known failures", "--sweep=none", "--select=*"])
@pytest.mark.slow
def test_a_run_that_cannot_certify_needs_a_pass_on_a_stock_model(tmp_path, narrowing):
    if narrowing == "known failures":
        (tmp_path / "known.toml").write_text('format_version = 1\nlevel = "core"\n')
        narrowing = f"--known-failures={tmp_path / 'known.toml'}"
    outcome = certify(tmp_path, adapter("DeclinesStock"), narrowing)
    assert outcome.report["summary"]["passed"]
    assert outcome.code == 3


def test_a_pass_on_other_models_is_enough_where_the_user_chose_them():
    choice = ["--profile", "gpt2-options", "--sweep", "none"]
    assert tokcert("run", adapter("DeclinesStock"), *choice).code == 0


def test_a_declared_feature_that_is_always_refused_fails(tmp_path):
    outcome = certify(tmp_path, adapter("NeverDecodes"), "--profile", "gpt2")
    assert (outcome.code, outcome.report["features"]["gpt2"]["decode"]) == (1, "failed")
    assert outcome.report["profiles"]["gpt2"] == "certified"
    assert "declares decode, and declined every request for it (later)" in outcome.out


def test_a_feature_may_be_meant_for_the_models_that_did_not_run(tmp_path):
    outcome = certify(tmp_path, adapter("DecodesBertAlone"), "--profile", "gpt2")
    assert (outcome.code, outcome.report["features"]["gpt2"]["decode"]) == (0, "partial")


def test_each_stock_model_has_a_verdict(tmp_path):
    outcome = certify(tmp_path, adapter("TakesGpt2Alone"), "--profile", "json-bpe")
    assert outcome.report["profiles"]["json-bpe"] == "failed"
    assert outcome.report["models"]["gpt2@tokenizer_json"] == "certified"
    assert outcome.report["models"]["roberta-base@tokenizer_json"] == "failed"
    assert "models certified (own suite): gpt2@tokenizer_json\n" in outcome.out


@pytest.mark.slow
def test_an_export_is_the_bundled_suite_until_it_is_trimmed(tmp_path):
    folder = tmp_path / "export"
    assert tokcert("export", folder, "--profile", "gpt2").code == 0
    run = ["tokenizers", "--oracles", folder, "--profile", "gpt2"]
    whole = certify(tmp_path, *run, "--select", "prose/english*")
    assert (whole.report["suite"]["origin"], "own suite" in whole.out) == ("bundled", False)
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["cases"] = dict([next(c for c in manifest["cases"].items() if "prose" in c[0])])
    (folder / "manifest.json").write_text(json.dumps(manifest))
    trimmed = certify(tmp_path, *run)
    assert (trimmed.code, trimmed.report["suite"]["origin"]) == (0, "own")


def test_every_view_says_that_a_suite_is_the_users_own(tmp_path):
    files = {flag: tmp_path / flag[2:] for flag in ("--markdown", "--html", "--junit")}
    outcome = Toy(tmp_path).run(*(word for pair in files.items() for word in pair))
    matrix = tokcert("matrix", tmp_path / "report.json").out
    for view in (outcome.out, matrix, *(path.read_text() for path in files.values())):
        assert "certified (own suite)" in view


@pytest.mark.slow
def test_an_own_spec_of_added_tokens_alone_certifies(tmp_path):
    (tmp_path / "spec/adr").mkdir(parents=True)
    (tmp_path / "spec/cases").mkdir()
    (tmp_path / "spec/cases/ours.toml").write_text(
        '[[case]]\nid = "end"\nrules = ["0232.matched-whole"]\n'
        'models = ["gpt2@tokenizer_json"]\ntexts = ["<|endoftext|>"]\n'
    )
    generated = tokcert("generate", "--spec", tmp_path / "spec")
    assert generated.code == 0, generated.err
    outcome = certify(tmp_path, "tokenizers", "--oracles", tmp_path / "oracles")
    assert (outcome.code, outcome.report["profiles"]["json-bpe"]) == (0, "certified")


def not_checked(report):
    return {row["reason"]: row for row in report["not_checked"]}


@pytest.mark.slow
def test_a_declared_feature_that_is_never_asked_is_said(tmp_path):
    outcome = certify(tmp_path, "reference", "--profile", "sentencepiece-bpe", "--sweep", "none")
    assert "offsets" in not_checked(outcome.report)["never_asked"]["about"]
    assert (
        "passed (own suite): the ids of .model files, against upstream's\n  Not checked: "
        in outcome.out
    )


def test_entries_that_no_text_reaches_are_said(tmp_path):
    chosen = ["--profile", "gpt2", "--select", "vocabulary/every-entry"]
    row = not_checked(certify(tmp_path, "tokenizers", *chosen, whole=True).report)[
        "unreached_entries"
    ]
    assert (row["count"], row["about"]) == (13, ["gpt2@vocab_merges"])


@pytest.mark.parametrize(
    ("name", "failed"),
    [
        ("DropsVowels", set()),
        ("SpellsAddedTokens", {"added_tokens"}),
        ("DropsVowelsAndSpellsAddedTokens", {"added_tokens"}),
        ("DecodesInCapitals", {"decode"}),
        ("DropsAccentsAndLiteralText", {"literal_special_tokens"}),
    ],
)
@pytest.mark.slow
def test_a_feature_fails_only_for_its_own_faults(tmp_path, name, failed):
    outcome = certify(tmp_path, adapter(name), "--profile", "gpt2", "--sweep", "none")
    features = outcome.report["features"]["gpt2"]
    assert (outcome.code, {one for one in features if features[one] == "failed"}) == (1, failed)
    assert tokcert("matrix", tmp_path / "report.json").code == 0


@pytest.mark.parametrize("name", ["::error::x", " ::error::x", "a ##[error]x", "a\n::error::x"])
def test_an_adapters_name_is_no_command_to_a_ci_log(tmp_path, name):
    shown = Toy(tmp_path).run(name=name).out + tokcert("diff", *[tmp_path / "report.json"] * 2).out
    assert "error" in shown
    assert not re.search(r"(?m)^\s*::|##\[", shown)


@pytest.mark.slow
def test_a_feature_does_not_fail_for_a_known_bug_in_plain_ids(tmp_path):
    chosen = [adapter("DropsVowels"), "--profile", "gpt2", "--sweep", "none"]
    chosen += ["--known-failures", tmp_path / "known.toml"]
    certify(tmp_path, *chosen, "--select", "prose/*", "--update-known-failures")
    report = certify(tmp_path, *chosen, "--select", "prose/*", "--select", "derived/*").report
    assert report["summary"]["failed"]
    assert "failed" not in report["features"]["gpt2"].values()

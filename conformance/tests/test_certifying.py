"""Right tokenizers pass and wrong ones fail."""

import shlex

import pytest
from running import HERE, certify, tokcert


def adapter(name):
    return f"{HERE / 'wrong_tokenizers.py'}:{name}"


@pytest.mark.slow
def test_the_reference_is_certified_at_exact(tmp_path):
    """On the tiny models. CI runs it, and upstream, on the whole suite."""
    outcome = certify(tmp_path, "reference", "--profile", "*-options", "--level", "exact")
    report = outcome.report
    assert outcome.code == 0
    assert {one for name, one in report["profiles"].items() if "-options" in name} == {"certified"}
    assert {one for row in report["features"].values() for one in row.values()} == {"certified"}
    assert "penalty-floor" in report["variants"]


@pytest.mark.parametrize(
    ("library", "profiles"),
    [
        ("tokenizers", ["bert-options", "gpt2-options", "json-*-options"]),
        ("sentencepiece", ["sentencepiece-*-options"]),
        ("tiktoken", ["tiktoken-options"]),
    ],
)
@pytest.mark.slow
def test_upstream_gets_no_finding(tmp_path, library, profiles):
    chosen = [f"--profile={name}" for name in profiles]
    outcome = certify(tmp_path, library, *chosen, "--level", "exact")
    report = outcome.report
    assert (outcome.code, report["findings"], report["variants"]) == (0, [], {})
    assert set(report["profiles"].values()) == {"certified", "not claimed"}


@pytest.mark.parametrize(
    ("name", "profile", "adr"),
    [
        ("SplitsOnWhitespace", "bert", "0144"),
        ("DropsUnassigned", "bert", "0146"),
        ("DropsRecentEmoji", "bert", "0146"),
        ("GuessesControlPieces", "sentencepiece-unigram", "0013"),
    ],
)
@pytest.mark.slow
def test_a_bug_is_one_finding_in_its_component_under_its_adr(tmp_path, name, profile, adr):
    outcome = certify(tmp_path, adapter(name), "--profile", profile)
    assert (outcome.code, outcome.report["profiles"][profile]) == (1, "failed")
    first, *others = outcome.report["findings"]
    assert first["rules"][0][:4] == adr
    assert first["component"] not in [finding["component"] for finding in others]


@pytest.mark.parametrize(
    ("name", "profile", "liberty"),
    [
        ("BertOnUnicodedata", "bert", "0210.unicode-tables"),
        ("Gpt2OnRegex", "gpt2", "0210.unicode-tables"),
        ("Float64Unigram", "sentencepiece-unigram", "0210.ties"),
    ],
)
@pytest.mark.slow
def test_a_right_port_on_its_own_runtime_passes_core_alone(tmp_path, name, profile, liberty):
    core = certify(tmp_path, adapter(name), "--profile", profile)
    assert (core.code, core.report["profiles"][profile]) == (0, "certified")
    assert liberty in [note["rule"] for note in core.report["core_only"]]


def test_what_passes_at_core_alone_fails_at_exact(tmp_path):
    core, exact = (
        certify(tmp_path, adapter("Gpt2OnRegex"), "--profile", "gpt2", "--level", level).report
        for level in ("core", "exact")
    )
    assert exact["summary"]["failed"] == sum(note["count"] for note in core["core_only"]) > 0


def test_steps_may_follow_different_unicode_versions(tmp_path):
    selection = ["--select", "json_pre_tokenizers/sweep-digits-stock", "--select", "fairness/*"]
    outcome = certify(tmp_path, adapter("DigitsOnOlderTables"), *selection)
    assert outcome.code == 0
    assert outcome.report["cases"]["json_pre_tokenizers/sweep-digits-stock"]["passed"] > 7000


def test_offsets_are_judged_in_the_adapters_unit(tmp_path):
    selection = ["--select", "offsets/*", "--profile", "json-wordpiece"]
    assert certify(tmp_path, adapter("Utf16Offsets"), *selection).code == 0
    report = certify(tmp_path, adapter("MislabelledOffsets"), *selection).report
    assert report["features"]["json-wordpiece"]["offsets"] == "failed"
    assert report["profiles"]["json-wordpiece"] != "failed"


def test_a_finding_names_the_stage_and_reruns(tmp_path):
    (finding,) = certify(tmp_path, adapter("SkipsLowercasing"), "--profile", "bert").report[
        "findings"
    ]
    assert finding["rules"] == ["0144.lowercases"]
    assert finding["stage"]["name"] == "normalize"
    assert len(finding["example"]["expected_tokens"]) == len(finding["example"]["expected"])
    assert tokcert(*shlex.split(finding["rerun"])[1:], whole=False).code == 1


def test_a_broken_file_must_be_refused(tmp_path):
    report = certify(tmp_path, adapter("TakesBrokenFiles"), "--select", "vocab_txt/*").report
    assert report["profiles"]["bert-robustness"] == "failed"
    assert {finding["example"]["aspect"] for finding in report["findings"]} == {"refusal"}


def test_a_refusal_counts_only_if_the_sound_file_loads(tmp_path):
    report = certify(tmp_path, adapter("RefusesEveryFile"), "--select", "vocab_txt/*").report
    assert report["summary"]["passed"] == 0


@pytest.mark.slow
def test_jobs_do_not_change_the_report(tmp_path):
    one, two = (
        certify(tmp_path, adapter("DropsUnassigned"), "--profile", "bert", "--jobs", jobs).report
        for jobs in (1, 2)
    )
    assert one == two


@pytest.mark.parametrize("narrowing", [["--select", "bert/*"], ["--sweep", "none"]])
def test_a_narrowed_run_passes_but_certifies_nothing(tmp_path, narrowing):
    outcome = certify(tmp_path, "reference", "--profile", "bert", *narrowing)
    assert (outcome.code, outcome.report["profiles"]["bert"]) == (0, "partial")


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["reference", "--select", "bert/unasigned-kept"], "Did you mean bert/unassigned-kept?"),
        (["reference", "--profile", "brt"], "Did you mean bert?"),
        (["refrence"], "Did you mean reference?"),
        ([], "Give one adapter"),
        (["reference", "--", "cat"], "Give one adapter"),
        (["reference", "--timeout", "0"], "more than 0"),
        (["reference", "--python", "/no/such/python"], "is not a program"),
    ],
)
def test_bad_usage_exits_2(arguments, hint):
    outcome = tokcert("run", *arguments)
    assert outcome.code == 2
    assert hint in outcome.err

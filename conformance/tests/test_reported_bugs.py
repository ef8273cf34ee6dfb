"""Bugs that ports of today's models have had fail on ordinary text, under their rules."""

import pytest
from running import HERE, certify


def report_of(folder, name, *arguments, **options):
    return certify(folder, f"{HERE / 'reported_bugs.py'}:{name}", *arguments, **options).report


@pytest.mark.parametrize(
    ("name", "profile", "rule", "ordinary_case"),
    [
        ("MarksExtendLetters", "json-bpe-extended", "0249.marks", "prose/thai"),
        ("CasedWordsLackMarks", "tiktoken", "0249.cased-words", "prose/hindi"),
        ("OnlyTheLastSplitCounts", "json-bpe-extended-options", "0223.sequence", "prose/numbers"),
        (
            "SpaceAfterASpecialToken",
            "json-bpe-extended-options",
            "0232.segments",
            "patterns/gemma-after-a-token",
        ),
    ],
)
@pytest.mark.slow
def test_a_reported_bug_fails_on_ordinary_text(tmp_path, name, profile, rule, ordinary_case):
    report = report_of(tmp_path, name, "--profile", profile)
    assert report["cases"][ordinary_case]["failed"]
    first = report["findings"][0]
    assert rule in (first["rules"] or first["suspects"])


@pytest.mark.slow
def test_a_crash_on_a_long_run_is_caught(tmp_path):
    selection = ["--select", "position/runs-past-65535", "--profile", "json-bpe-extended-*"]
    report = report_of(tmp_path, "DiesOnALongRun", *selection, whole=True, apart=True)
    assert report["findings"][0]["example"]["trouble"].startswith("crash")
    assert report["findings"][0]["rules"] == ["0244.long-runs"]


@pytest.mark.parametrize(
    ("name", "profile", "rule"),
    [
        ("StreamsEachIdAlone", "json-bpe", "0252.whole-characters"),
        ("OverflowPartlyReversed", "json-overflow-options", "0255.windows"),
    ],
)
@pytest.mark.slow
def test_a_reported_bug_in_a_feature_is_named(tmp_path, name, profile, rule):
    report = report_of(tmp_path, name, "--profile", profile)
    assert [finding["rules"] for finding in report["findings"]] == [[rule]]

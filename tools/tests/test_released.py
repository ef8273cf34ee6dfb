"""What releases 0.1.0 (commit 4fb85b1) and 0.2.0 (a410df6) offered and wrote must keep working.

Each wrote everything in its folder, from the inputs in released_0_1_0, so never edit them.
Additions and new wording are allowed. Only commands and public names are used here.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import public_surface
import pytest
import tomli
from running import hosting

from tokcert.reports.html import report_html
from tokcert.reports.reading import read_report
from tokcert_tools.cli import main

RELEASED = Path(__file__).parent / "released_0_1_0"
SURFACES = sorted(RELEASED.parent.glob("released_*/public.json"))
each_release = pytest.mark.parametrize("public", [json.loads(one.read_bytes()) for one in SURFACES])
WRONG = "adapter.py:DropsFullStops"
OWN_MODEL = ["--model", "mine/vocab.txt", "--lowercase"]


@pytest.fixture(params=["released_0_1_0", "released_0_2_0"])
def files(request, tmp_path, monkeypatch):
    """A release's files, unpacked in the current folder."""
    for folder in (RELEASED, RELEASED.with_name(request.param)):
        shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    for archive in tmp_path.glob("*.zip"):
        shutil.unpack_archive(archive, archive.with_suffix(""))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with hosting():
        yield


def read(name):
    return json.loads(Path(name).read_bytes())


def losses(old, new, place=""):
    """Where `new` lacks or changes a part of `old`. It may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{place}/{key}" for key in old if key not in new]
        kept = [key for key in old if key in new]
        return gone + [one for key in kept for one in losses(old[key], new[key], f"{place}/{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return losses(dict(enumerate(old)), dict(enumerate(new)), place)
    return [] if old == new else [place]


@each_release
def test_every_command_flag_and_choice_is_still_there(public):
    """A choice may go only with its upgrade step."""
    now = public_surface.commands()
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text(encoding="utf-8")
    for command, flags in public["commands"].items():
        for flag, choices in flags.items():
            assert flag in now[command], command
            for choice in set(choices) - set(now[command][flag]):
                assert f"| Pass `{flag} {choice}` to `{command}` |" in changelog


@each_release
def test_every_call_of_a_public_name_is_still_valid(public):
    now = public_surface.python_names()
    for name, old in public["python"].items():
        assert set(old.get("has", ())) <= set(now[name].get("has", ())), name
        before, after = old.get("parameters", {}), now[name].get("parameters", {})
        assert losses(before, after, name) == []
        assert all("default" in after[added] for added in after.keys() - before.keys()), name


@each_release
def test_the_installed_adapters_are_still_there(public):
    assert set(public["adapters"]) <= set(public_surface.installed_adapters())


@each_release
def test_every_id_is_still_there_and_each_profile_has_the_same_stock_models(public):
    now = public_surface.suite_ids()
    for kind in ("rules", "cases", "profiles"):
        assert set(public[kind]) - set(now[kind]) == set()
    for profile, models in public["profiles"].items():
        assert set(models) <= set(now["profiles"][profile]), profile
        if not profile.endswith(("-options", "-robustness")):
            assert set(models) == set(now["profiles"][profile]), profile


@pytest.mark.parametrize(
    ("adapter", "code"),
    [
        (["reference"], 0),
        ([WRONG], 1),
        (["reference", "--profile", "no-such-profile"], 2),
        (["--", sys.executable, "-c", "pass"], 3),
    ],
)
def test_exit_codes_on_the_export(files, adapter, code):
    assert main(["run", "--oracles", "export", *adapter]) == code


@pytest.mark.parametrize(("error", "code"), [(RuntimeError, 70), (KeyboardInterrupt, 130)])
def test_exit_codes_of_a_bug_and_of_ctrl_c(monkeypatch, error, code):
    def fail(*arguments, **keywords):
        raise error

    monkeypatch.setattr(Path, "open", fail)
    assert main(["diff", str(RELEASED / "report.json"), str(RELEASED / "report.json")]) == code


def test_the_export_gives_the_same_report(files):
    assert main(["run", WRONG, "--oracles", "export", "--json", "new.json"]) == 1
    old, new = read("report.json"), read("new.json")
    assert old.keys() <= new.keys()
    # The adapter's offsets fail only where its plain ids do.
    old["features"]["small"]["offsets"] = "partial"
    for key in ("suite", "level", "sweep", "summary", "profiles", "features", "cases"):
        assert losses(old[key], new[key], key) == []
    assert old["findings"][0].keys() <= new["findings"][0].keys()
    assert main(["diff", "report.json", "new.json"]) == 0


def test_the_report_opens(files, capsys):
    assert main(["matrix", "report.json"]) == 0
    assert "small" in capsys.readouterr().out


def test_the_export_can_be_exported_again(files):
    assert main(["export", "again", "--oracles", "export"]) == 0
    assert read("again/small.json")["groups"] == read("export/small.json")["groups"]


def test_the_known_failures_cover_the_same_failures_and_no_pass(files):
    options = ["--oracles", "export", "--known-failures", "known-failures.toml"]
    assert main(["run", WRONG, *options]) == 0
    assert main(["run", "reference", *options]) == 1


@pytest.mark.slow
def test_own_model_oracles_still_certify(files):
    assert main(["run", "reference", "--oracles", "own-oracles", "--json", "new.json"]) == 0
    old, new = read("own-report.json"), read("new.json")
    for key in ("summary", "profiles", "features"):
        assert losses(old[key], new[key], key) == []


def test_a_comparison_opens_whole_and_has_the_same_counts(few_cases, files):
    assert main(["compare", WRONG, *OWN_MODEL, "--corpus", "corpus.txt", "--json", "new.json"]) == 1
    (stored,), new = read("comparison.json")["comparisons"], read("new.json")
    (cause,) = stored.pop("causes")
    assert stored.pop("notes") == []
    for report in (read_report(Path("comparison.json")), new):
        assert losses([stored], report["comparisons"]) == []
        (finding,) = report["findings"]
        assert (finding["count"], report["verdict"]["result"]) == (cause["documents"], "failed")
        assert losses(cause["examples"], finding["examples"]) == []
        assert losses(finding["in_documents"], cause) == []
        assert "first at line 2" in report_html(report)
    assert main(["diff", "comparison.json", "new.json"]) == main(["matrix", "comparison.json"]) == 0


def test_a_stored_run_that_stopped_early_is_no_basis_for_a_diff():
    stopped = str(RELEASED.with_name("released_0_2_0") / "stopped-report.json")
    assert main(["diff", stopped, stopped]) == 3


def test_known_failures_gain_their_suite_and_models_at_an_update(files):
    before = Path("known-failures.toml").read_text()
    options = ["--oracles", "export", "--known-failures", "known-failures.toml"]
    assert main(["run", WRONG, *options, "--update-known-failures"]) == 0
    after = Path("known-failures.toml").read_text()
    assert "small@vocab_txt" in tomli.loads(after)["models"]
    assert re.sub(r"(?m)^(suite|models) = .*\n", "", after) == before


def test_the_comparison_and_the_report_fit_todays_schemas():
    schemas = Path(__file__).parents[2] / "spec" / "schemas"
    for name in ("comparison", "report"):
        document = read(RELEASED / f"{name}.json")
        jsonschema.validate(document, read(schemas / f"{name}.schema.json"))


def test_the_pytest_marker_takes_the_same_arguments(files):
    Path("test_port.py").write_text(
        f"""
import pytest, sys

@pytest.mark.tokcert(
    adapter={WRONG!r}, profiles=["small"], level="core", sweep="edges", oracles="export",
    known_failures="known-failures.toml", python=sys.executable, jobs=1, timeout=30,
    load_timeout=120,
)
def test_port(tokcert_case):
    tokcert_case.check()
"""
    )
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tokcert", "-v", "test_port.py"],
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    assert dict(re.findall(r"test_port\[(\S+)\] ([A-Z]+)", done.stdout)) == {
        "known-failures": "PASSED",
        "words/decoded": "PASSED",
        "words/longest": "XFAIL",
        "words/surrogate": "PASSED",
        "words/sweep": "XFAIL",
    }

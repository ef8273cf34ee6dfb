"""What release 0.1.0 (commit 4fb85b1) offered and wrote must keep working.

That release wrote everything in released_0_1_0 but its inputs, so never edit it.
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

from tokcert_tools.cli import main

RELEASED = Path(__file__).parent / "released_0_1_0"
PUBLIC = json.loads((RELEASED / "public.json").read_bytes())
WRONG = "adapter.py:DropsFullStops"
OWN_MODEL = ["--model", "mine/vocab.txt", "--lowercase"]


@pytest.fixture
def files(tmp_path, monkeypatch):
    """The release's files, unpacked in the current folder."""
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    for archive in tmp_path.glob("*.zip"):
        shutil.unpack_archive(archive, archive.with_suffix(""))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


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


def test_every_command_flag_and_choice_is_still_there():
    now = public_surface.commands()
    for command, flags in PUBLIC["commands"].items():
        for flag, choices in flags.items():
            assert flag in now[command], command
            assert set(choices) <= set(now[command][flag]), (command, flag)


def test_every_call_of_a_public_name_is_still_valid():
    now = public_surface.python_names()
    for name, old in PUBLIC["python"].items():
        assert set(old.get("has", ())) <= set(now[name].get("has", ())), name
        before, after = old.get("parameters", {}), now[name].get("parameters", {})
        assert losses(before, after, name) == []
        assert all("default" in after[added] for added in after.keys() - before.keys()), name


def test_the_installed_adapters_are_still_there():
    assert set(PUBLIC["adapters"]) <= set(public_surface.installed_adapters())


def test_every_id_is_still_there_and_each_profile_has_the_same_stock_models():
    now = public_surface.suite_ids()
    for kind in ("rules", "cases", "profiles"):
        assert set(PUBLIC[kind]) - set(now[kind]) == set()
    for profile, models in PUBLIC["profiles"].items():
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


def test_own_model_oracles_still_certify(files):
    assert main(["run", "reference", "--oracles", "own-oracles", "--json", "new.json"]) == 0
    old, new = read("own-report.json"), read("new.json")
    for key in ("summary", "profiles", "features"):
        assert losses(old[key], new[key], key) == []


def test_a_comparison_has_the_same_keys_and_counts(files):
    assert main(["compare", WRONG, *OWN_MODEL, "--corpus", "corpus.txt", "--json", "new.json"]) == 1
    old, new = read("comparison.json"), read("new.json")
    # The adapter builds on the reference, which has gained formats and features.
    for key in ("formats", "features"):
        assert set(old["implementation"].pop(key)) <= set(new["implementation"].pop(key))
    assert losses(_without_wording(old), _without_wording(new)) == []


def _without_wording(value):
    if isinstance(value, dict):
        loose = ("rules", "notes")
        return {key: None if key in loose else _without_wording(one) for key, one in value.items()}
    if isinstance(value, list):
        return list(map(_without_wording, value))
    return None if isinstance(value, str | float | None) else value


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

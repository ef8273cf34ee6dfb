import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from running import HERE
from toy import EDGES, Toy

USERS_TEST = """
@pytest.mark.tokcert({adapter!r}, oracles="oracles", {options})
def test_{name}(tokcert_case):
    tokcert_case.check()
"""


def run_pytest(toy, source, *arguments, **lapses):
    """Each test's outcome and message. Only tokcert's plugin is loaded, by its entry point."""
    toy.lapses.write_text(json.dumps(lapses))
    (toy.folder / "test_mine.py").write_text(f"import pytest, sys\n{source}")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tokcert", "--junitxml=out.xml", *arguments],
        cwd=toy.folder,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert "Traceback" not in done.stdout + done.stderr
    return {
        test.get("name"): " ".join(f"{one.get('type', one.tag)} {one.text}" for one in test)
        for test in ElementTree.parse(toy.folder / "out.xml").iter("testcase")
    }


def users_test(toy, name="port", options="", adapter=None):
    return USERS_TEST.format(adapter=adapter or toy.adapter, name=name, options=options)


def test_each_case_is_a_test_and_known_failures_are_strict(tmp_path):
    toy = Toy(tmp_path)
    toy.update(texts={"a": [2], "c": [2]}, ranges=[[0x41, 0x41, []]])
    with toy.known.open("a") as file:
        file.write('[[failure]]\ncase = "toy/gone"\nreason = "r"\n')
    source = users_test(toy, "gated", 'known_failures="known.toml"') + users_test(toy, "plain")
    source += users_test(toy, "absent", adapter=["no-such-adapter"])
    tests = run_pytest(toy, source, texts={"a": [2], "c": [0]})
    assert tests["test_gated[toy/first]"].startswith("pytest.xfail")
    for test, message in {
        "gated[toy/second]": "a different wrong answer",
        "gated[toy/sweep]": "passes unexpectedly",
        "gated[known-failures]": "toy/gone matches nothing",
        "plain[toy/first]": "expected  y   [1]\n  actual    z   [2]",
        "plain[toy/second]": 'input     "c"',
        "absent[toy/first]": "did not answer `hello`",
    }.items():
        assert tests[f"test_{test}"].startswith("failure")
        assert message in tests[f"test_{test}"]
    assert tests["test_plain[toy/sweep]"] == ""


def test_one_chosen_case_is_all_that_runs(tmp_path):
    toy = Toy(tmp_path)
    assert run_pytest(toy, users_test(toy), "-k", "sweep") == {"test_port[toy/sweep]": ""}
    assert toy.lapses.with_suffix(".log").read_text().split() == [str(len(EDGES))]


@pytest.mark.slow
def test_a_case_is_skipped_if_unsupported_but_not_every_case(tmp_path):
    toy, no = Toy(tmp_path), {"unsupported": "no"}
    tests = run_pytest(toy, users_test(toy), loads={"one": no})
    assert [outcome[:11] for outcome in tests.values()] == ["", "", "pytest.skip"]
    tests = run_pytest(toy, users_test(toy), loads={"one": no, "two": no})
    assert all("Too little ran" in outcome for outcome in tests.values())


def test_a_misspelt_option_is_named(tmp_path):
    toy = Toy(tmp_path)
    (outcome,) = run_pytest(toy, users_test(toy, options='profile="bert"')).values()
    assert "'profile'. It takes adapter, profiles" in outcome


def test_it_imports_nothing_until_it_is_asked(tmp_path):
    source = """def test_other():
        loaded = [name for name in sys.modules if name.startswith(("tokcert", "rich", "regex"))]
        assert sorted(loaded) == ["tokcert", "tokcert.pytest_plugin"]
    """
    assert run_pytest(Toy(tmp_path), source) == {"test_other": ""}


def test_choosing_only_skipped_cases_fails(tmp_path):
    toy = Toy(tmp_path)
    tests = run_pytest(toy, users_test(toy), "-k", "sweep", loads={"one": {"unsupported": "no"}})
    assert "Too little ran" in tests["test_port[toy/sweep]"]


def test_a_test_that_never_checks_fails(tmp_path):
    toy = Toy(tmp_path)
    tests = run_pytest(toy, users_test(toy).replace(".check()", ".check"))
    assert len(tests) == 3
    assert all("Nothing was checked" in outcome for outcome in tests.values())


@pytest.mark.slow
def test_declining_every_stock_model_fails(tmp_path):
    source = f"""
@pytest.mark.tokcert({f"{HERE / 'half_ports.py'}:DeclinesStock"!r})
def test_port(tokcert_case):
    tokcert_case.check()
"""
    tests = run_pytest(Toy(tmp_path), source, "-k", "prose/english or vocab_merges/")
    assert tests
    assert all("Too little ran" in outcome for outcome in tests.values())

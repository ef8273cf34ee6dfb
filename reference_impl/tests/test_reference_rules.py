"""The marks that tie the reference's functions to the spec's rules."""

import pkgutil

import pytest

from tokcert.storage.bundled import bundled
from tokcert_generator.spec.adrs import read_adrs, standing_rules
from tokcert_generator.spec.file_cases import read_file_cases
from tokcert_reference import rules
from tokcert_reference.rules import WITHOUT_CODE, implementations, implements


@pytest.fixture(scope="module")
def standing():
    """But for those about a model's files, which no tokenizer carries out."""
    on_files = {case["rule"] for case in read_file_cases(bundled("spec"))}
    return set(standing_rules(read_adrs(bundled("spec") / "adr"))) - on_files


def test_every_standing_rule_has_code_or_says_why_not(standing):
    missing = standing - implementations().keys() - WITHOUT_CODE.keys()
    assert not missing, "mark the function with @implements, or give a reason in WITHOUT_CODE"


def test_no_rule_both_has_code_and_says_that_it_has_none():
    assert not implementations().keys() & WITHOUT_CODE.keys()


def test_every_mark_and_every_reason_names_a_standing_rule(standing):
    assert not (implementations().keys() | WITHOUT_CODE.keys()) - standing


def test_every_listed_name_leads_to_its_function():
    for names in implementations().values():
        for name in names:
            function = pkgutil.resolve_name(name)
            assert f"{function.__module__}.{function.__qualname__}" == name


def test_a_mark_is_listed_and_does_not_wrap_the_function(monkeypatch):
    implementations()  # Imports every module while the real table is in place.
    monkeypatch.setattr(rules, "_marked", {})
    assert implements("0001.one", "0001.two")(pkgutil.resolve_name) is pkgutil.resolve_name
    assert implementations() == {
        "0001.one": ["pkgutil.resolve_name"],
        "0001.two": ["pkgutil.resolve_name"],
    }

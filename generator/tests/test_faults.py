"""The catalogue. `tokcert faults` is what tries every fault."""

import inspect
from dataclasses import replace

import pytest

from tokcert.faults.fault import Fault, all_faults
from tokcert.storage.bundled import bundled
from tokcert.swapping.steps import step
from tokcert_generator.faults.checker import ModelChecker
from tokcert_generator.faults.survival import judge_fault
from tokcert_generator.faults.trial import Trial, default_run, try_on_model
from tokcert_generator.spec.adrs import read_adrs, standing_rules
from tokcert_generator.spec.file_cases import read_file_cases
from tokcert_tools.cli import main

ORACLES = bundled("oracles")
BERT = "bert-base-uncased@vocab_txt"


def test_every_standing_rule_has_a_fault_and_every_fault_a_sentence():
    faults = all_faults().values()
    on_files = {case["rule"] for case in read_file_cases(bundled("spec"))}
    assert {fault.rule for fault in faults} | on_files == set(
        standing_rules(read_adrs(bundled("spec") / "adr"))
    )
    assert [fault.id for fault in faults if not fault.symptom.endswith(".")] == []


def takes_the_same_arguments(wrong, right):
    """Whether `wrong` accepts the fullest and the barest call that `right` accepts."""
    parameters = inspect.signature(right).parameters.values()
    named = [one for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    for given in (named, [one for one in named if one.default is one.empty]):
        keywords = {one.name: None for one in given if one.kind is one.KEYWORD_ONLY}
        try:
            inspect.signature(wrong).bind(*[None] * (len(given) - len(keywords)), **keywords)
        except TypeError:
            return False
    return True


def test_each_fault_names_a_step_and_gives_one_that_fits_in_its_place():
    for fault in all_faults().values():
        right, wrong = step(fault.step_name), fault.swaps()[fault.step_name]
        if callable(right):
            assert takes_the_same_arguments(wrong, right), fault.id
        else:
            assert type(wrong) is type(right), fault.id


@pytest.mark.parametrize(
    "wrong", [lambda a: 0, lambda a, b: 0, lambda a, b, *, c: 0, lambda a, b=0, *, d=0: 0]
)
def test_a_step_with_other_arguments_does_not_fit(wrong):
    assert not takes_the_same_arguments(wrong, lambda a, b=0, *, c=0: 0)


@pytest.mark.parametrize("name", ["steps.bert.IDEOGRAMS", "steps.bret.IDEOGRAPHS", "IDEOGRAPHS"])
def test_a_misspelt_step_is_refused_by_name(name):
    with pytest.raises(LookupError, match=f"no step named {name}"):
        step(name)


@pytest.mark.slow
def test_a_fault_survives_where_it_runs_uncaught():
    suite, _, coverage = default_run(ORACLES)
    fault = all_faults()["drops-unassigned"]
    catches = {BERT: try_on_model(Trial(ORACLES, BERT, [fault.id]))[fault.id]}
    assert judge_fault(fault, catches, suite, coverage[fault.rule]).survives_in == []
    catches["bert-base-uncased@tokenizer_json"] = set()
    assert judge_fault(fault, catches, suite, coverage[fault.rule]).survives_in == [
        "json-wordpiece"
    ]


def test_a_fault_that_changes_nothing_survives():
    suite, tasks, coverage = default_run(ORACLES)
    fault = Fault(
        "same", "0146.keeps-unassigned", "", "steps.bert.IDEOGRAPHS", lambda right: right, {}
    )
    batches = [batch for batch in tasks[BERT].batches if not batch.group.is_bulk]
    failing = ModelChecker(suite, tasks[BERT]).failing_slots(fault.swaps(), batches, "exact")
    assert failing == set()
    assert judge_fault(fault, {BERT: failing}, suite, coverage[fault.rule]).survives_in


@pytest.mark.slow
@pytest.mark.parametrize(
    ("invisible_on", "code", "said"),
    [("gpt2", 0, "1 of 1 exemptions hold."), ("bert", 1, "SHOWN  drops-unassigned in bert, by ")],
)
def test_an_exemption_holds_only_where_no_case_shows_the_fault(
    invisible_on, code, said, monkeypatch, capsys
):
    fault = replace(all_faults()["drops-unassigned"], invisible_on={invisible_on: "A claim."})
    monkeypatch.setitem(all_faults(), fault.id, fault)
    assert main(["faults", "--exemptions", "--select", fault.id]) == code
    assert said in capsys.readouterr().out

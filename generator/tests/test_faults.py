"""The catalogue, and diagnosis on it. `tokcert faults` is what tries every fault."""

import inspect
from functools import cache
from itertools import combinations

import pytest

from tokcert.diagnosis.catalogue import read_known_faults
from tokcert.diagnosis.diagnose import diagnose
from tokcert.storage.bundled import bundled
from tokcert_generator.faults.checker import ModelChecker
from tokcert_generator.faults.fault import Fault, all_faults
from tokcert_generator.faults.survival import judge_fault
from tokcert_generator.faults.trial import Outcome, default_run, try_on_model
from tokcert_generator.spec.adrs import read_adrs, standing_rules
from tokcert_generator.swapping.steps import step

ORACLES = bundled("oracles")
BERT, GPT2 = "bert-base-uncased@vocab_txt", "gpt2@vocab_merges"
TOGETHER = {
    BERT: [
        "drops-unassigned",
        "bert-lowercases-ascii-only",
        "wordpiece-cap-is-one-short",
        "bert-keeps-punctuation-runs",
    ],
    GPT2: [
        "soft-hyphen-byte-stands-for-itself",
        "gpt2-has-no-lookahead",
        "merges-txt-has-comments",
    ],
}


@cache
def checker_for(model):
    suite, tasks, _ = default_run(ORACLES)
    batches = [batch for batch in tasks[model].batches if not batch.group.is_bulk]
    return ModelChecker(suite, tasks[model]), batches


def causes_of(model, fault_ids, withheld=()):
    suite = default_run(ORACLES)[0]
    swaps = {name: one for i in fault_ids for name, one in all_faults()[i].swaps().items()}
    assert len(swaps) == len(fault_ids)
    runner, batches = checker_for(model)
    known = [fault for fault in read_known_faults(suite) if fault.id not in withheld]
    return diagnose(runner.run(swaps, batches)[0], suite, "exact", known)


def test_every_standing_rule_has_a_fault_and_every_fault_a_sentence():
    faults = all_faults().values()
    assert {fault.rule for fault in faults} == set(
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


def test_the_recorded_faults_are_the_catalogue():
    recorded = read_known_faults(default_run(ORACLES)[0])
    assert [(f.id, f.symptom) for f in recorded] == [
        (f.id, f.symptom) for f in all_faults().values()
    ]


@pytest.mark.parametrize(
    ("model", "pair"),
    [(model, pair) for model, ids in TOGETHER.items() for pair in combinations(ids, 2)],
    ids=str,
)
def test_two_bugs_are_two_findings(model, pair):
    assert sorted(str(cause.fault) for cause in causes_of(model, pair)) == sorted(pair)


def test_two_bugs_that_match_no_fault_are_both_suspected():
    pair = ["bert-applies-final-sigma", "bert-misses-astral-ideographs"]
    causes = causes_of(BERT, pair, withheld=all_faults().keys() - {"drops-unassigned"})
    rules = {all_faults()[one].rule for one in pair}
    assert {cause.rule for cause in causes} <= {None, *rules}
    assert rules <= {rule for cause in causes for rule in (cause.rule, *cause.suspects)}


def test_the_worst_finding_comes_first():
    causes = causes_of(BERT, ["bert-misses-astral-ideographs", "wordpiece-cap-is-one-short"])
    assert causes[0].fault == "wordpiece-cap-is-one-short"


def test_a_fault_survives_where_it_runs_uncaught():
    suite, _, coverage = default_run(ORACLES)
    fault = all_faults()["drops-unassigned"]
    outcome = try_on_model((ORACLES, BERT, [fault.id], False))[fault.id]
    assert judge_fault(fault, outcome, suite, coverage[fault.rule]).survives_in == []
    outcome.reached.add("bert-base-uncased@tokenizer_json")
    assert judge_fault(fault, outcome, suite, coverage[fault.rule]).survives_in == [
        "json-wordpiece"
    ]


def test_a_fault_that_changes_nothing_survives():
    suite, _, coverage = default_run(ORACLES)
    fault = Fault(
        "same", "0146.keeps-unassigned", "", "steps.bert.IDEOGRAPHS", lambda right: right, {}
    )
    runner, batches = checker_for(BERT)
    assert runner.run(fault.swaps(), batches)[0].failures == []
    assert judge_fault(fault, Outcome({BERT}), suite, coverage[fault.rule]).survives_in

"""The catalogue, and diagnosis on it. `tokcert faults` is what tries every fault."""

import inspect
from functools import cache
from itertools import combinations

import pytest

from tokcert.diagnosis.catalogue import read_known_faults
from tokcert.diagnosis.diagnose import diagnose
from tokcert.judging.results import Results
from tokcert.storage.bundled import bundled
from tokcert_generator.faults.checker import ModelChecker
from tokcert_generator.faults.fault import Fault, all_faults
from tokcert_generator.faults.survival import judge_fault
from tokcert_generator.faults.trial import Outcome, default_run, try_on_model
from tokcert_generator.spec.adrs import read_adrs, standing_rules
from tokcert_generator.spec.file_cases import read_file_cases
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


def causes_of(model, fault_ids, withheld=(), beside=()):
    suite = default_run(ORACLES)[0]
    swaps = {name: one for i in fault_ids for name, one in all_faults()[i].swaps().items()}
    assert len(swaps) == len(fault_ids)
    results = Results()
    for runner, batches in map(checker_for, [model, *beside]):
        results.merge(runner.run(swaps, batches)[0])
    known = [fault for fault in read_known_faults(suite) if fault.id not in withheld]
    return diagnose(results, suite, "exact", known)


def causes_of_unseen(fault_id, model, *beside):
    return causes_of(model, [fault_id], withheld=[fault_id], beside=beside)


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
@pytest.mark.slow
def test_two_bugs_are_two_findings(model, pair):
    assert sorted(str(cause.fault) for cause in causes_of(model, pair)) == sorted(pair)


def test_two_bugs_that_match_no_fault_are_both_suspected():
    pair = ["bert-applies-final-sigma", "bert-misses-astral-ideographs"]
    causes = causes_of(BERT, pair, withheld=all_faults().keys() - {"drops-unassigned"})
    rules = {all_faults()[one].rule for one in pair}
    assert {cause.rule for cause in causes} <= {None, *rules}
    assert rules <= {rule for cause in causes for rule in (cause.rule, *cause.suspects)}


def test_a_wrong_decoder_is_not_blamed_on_its_stream():
    (cause,) = causes_of_unseen("byte-level-decodes-each-token", GPT2)
    assert (cause.rule or cause.suspects[0]).startswith("0214.")
    assert {failure.aspect for failure in cause.failures} == {"decoded", "chunks"}


def test_the_same_mistake_in_another_format_does_not_name_a_rule_whose_cases_pass():
    models = "tiny-no-prefix@gguf", "tiny-as-written@gguf", "spbpe-no-prefix@sentencepiece"
    (cause,) = causes_of_unseen("gguf-always-adds-a-space", *models)
    assert (cause.rule or cause.suspects[0]) == "0251.whitespace-keys"


def test_a_fault_that_breaks_only_other_rules_cases_is_still_named():
    assert causes_of(BERT, ["long-text-cut-into-blocks"])[0].fault == "long-text-cut-into-blocks"


def test_a_small_part_of_a_bug_is_not_its_headline():
    first, *others = causes_of_unseen("gguf-word-starts-not-turned-back", "bert-base-uncased@gguf")
    assert first.rule in (None, "0251.word-starts")
    assert len(first.failures) > sum(len(cause.failures) for cause in others)


def test_a_match_in_part_amid_other_failures_is_only_suspected():
    wide, part = causes_of_unseen("bert-splits-like-whitespace", BERT)
    assert wide.rule == "0144.basic-tokenization"
    assert (part.rule, part.suspects) == (None, ["0201.symbols-stay"])
    assert "bert-splits-at-symbols" in part.explanation


@pytest.mark.slow
def test_one_model_with_a_constant_answer_does_not_blame_the_adapter():
    causes = causes_of_unseen("split-ignores-invert", "clip@tokenizer_json", "gpt2@tokenizer_json")
    assert causes
    assert not any("whatever the text" in cause.explanation for cause in causes)


@pytest.mark.parametrize(
    ("fault_id", "model"),
    [
        ("special-tokens-always-added", "bert-base-uncased@tokenizer_json"),
        ("gguf-unknown-pre-guessed", "gguf-unknown-pre@gguf"),
    ],
)
def test_a_rule_is_named_without_its_fault(fault_id, model):
    assert causes_of_unseen(fault_id, model)[0].rule == all_faults()[fault_id].rule


def test_the_worst_finding_comes_first():
    causes = causes_of(BERT, ["bert-misses-astral-ideographs", "wordpiece-cap-is-one-short"])
    assert causes[0].fault == "wordpiece-cap-is-one-short"


@pytest.mark.slow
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

"""Diagnosis of the reference with catalogued faults planted in it."""

from functools import cache

import pytest

from tokcert.diagnosis.components import components_of
from tokcert.diagnosis.diagnose import causes_of
from tokcert.faults.fault import all_faults
from tokcert.judging.plan import Selection, Task
from tokcert.judging.run import ask_and_judge
from tokcert.protocol.session import Subject
from tokcert.reports.example_wording import example_rows
from tokcert.reports.findings import finding_of
from tokcert.storage.bundled import bundled
from tokcert.swapping.steps import step
from tokcert_generator.faults.in_process import InProcess
from tokcert_generator.faults.trial import default_run

ORACLES = bundled("oracles")
BERT, GPT2 = "bert-base-uncased@vocab_txt", "gpt2@vocab_merges"
MISTRAL = "mistral-v1@sentencepiece"
EVERY_ENTRY = "0243.every-entry"


@cache
def run_with(fault_ids, *models):
    suite, tasks, _ = default_run(ORACLES)
    swaps = {name: one for i in fault_ids for name, one in all_faults()[i].swaps().items()}
    assert len(swaps) == len(fault_ids)
    chosen = []
    for task in map(tasks.get, models):
        batches = [one for one in task.batches if not (one.group.is_bulk or one.group.is_sweep)]
        chosen.append(Task(task.model, batches))
    subject = Subject(lambda: InProcess(swaps))
    return ask_and_judge(subject, suite, Selection(), lambda *_: chosen)


def faults_of(causes):
    return [cause.naming.fault and cause.naming.fault.id for cause in causes]


def unseen(fault_id, *models):
    others = [fault for fault in all_faults().values() if fault.id != fault_id]
    return causes_of(run_with((fault_id,), *models), others)


@pytest.mark.parametrize(
    ("model", "planted"),
    [
        (BERT, ("drops-unassigned", "bert-lowercases-ascii-only", "wordpiece-cap-is-one-short")),
        (
            GPT2,
            ("gpt2-has-no-lookahead", "byte-level-composes", "byte-level-decoder-drops-bad-bytes"),
        ),
    ],
)
@pytest.mark.slow
def test_each_of_three_bugs_is_a_finding_and_every_failure_is_in_one(model, planted):
    run = run_with(planted, model)
    causes = causes_of(run)
    assert set(planted) <= set(faults_of(causes))
    counted = sorted(id(failure) for cause in causes for failure in cause.failures)
    assert counted == sorted(map(id, run.results.failures))


@pytest.mark.parametrize(
    ("fault_id", "model", "component", "said"),
    [
        ("bert-applies-final-sigma", BERT, "normalize", 'reads "aΣ" as "aς"'),
        ("bert-joins-ascii-symbols", BERT, "split", "does not cut"),
        ("wordpiece-has-no-cap", BERT, "model", "fewer unknown tokens"),
        ("gpt2-numbers-come-in-threes", GPT2, "split", "which upstream keeps as one piece"),
        ("spm-decoder-writes-control-pieces", MISTRAL, "decode", 's>" in what should be ""'),
        ("model-bos-left-out", MISTRAL, "post_process", 'leaves out "<s>"'),
    ],
)
@pytest.mark.slow
def test_a_bug_is_placed_and_described_with_no_catalogue(fault_id, model, component, said):
    first = causes_of(run_with((fault_id,), model), [])[0]
    assert first.naming.component == component
    assert said in first.explanation
    assert first.naming.rule in (None, all_faults()[fault_id].rule)
    assert first.naming.code


def test_the_commonest_text_comes_first():
    run = run_with(("bert-misses-astral-ideographs", "wordpiece-cap-is-one-short"), BERT)
    assert faults_of(causes_of(run)) == [
        "wordpiece-cap-is-one-short",
        "bert-misses-astral-ideographs",
    ]


@pytest.mark.slow
def test_one_mistake_in_two_algorithms_is_two_findings():
    causes = causes_of(run_with(("spm-omits-the-dummy-prefix",), MISTRAL, "t5-small@sentencepiece"))
    models = [{one.batch.slot.model for one in cause.failures} for cause in causes]
    assert all(len(some) == 1 for some in models)
    assert faults_of(causes).count("spm-omits-the-dummy-prefix") == 2


@pytest.mark.slow
def test_a_wrong_decoder_is_not_blamed_on_its_stream():
    causes = unseen("byte-level-decodes-each-token", GPT2)
    assert causes[0].naming.component == "decode"
    assert {failure.aspect for failure in causes[0].failures} == {"decoded", "chunks"}


def test_a_fault_of_another_format_does_not_overrule_a_tiny_model():
    (cause,) = unseen("gguf-always-adds-a-space", "tiny-as-written@gguf")
    assert (cause.naming.rule, cause.naming.fault) == ("0251.whitespace-keys", None)


def test_a_broken_file_that_is_accepted_gets_its_rule():
    (cause,) = unseen("gguf-unknown-pre-guessed", "gguf-unknown-pre@gguf")
    assert (cause.naming.component, cause.naming.rule) == ("load", "0251.unknown-pre")


@pytest.mark.slow
def test_byte_level_tokens_are_shown_as_text_and_look_alikes_are_escaped():
    run = run_with(("nfc-skipped",), "ModernBERT-base@tokenizer_json")
    finding = finding_of(causes_of(run)[0], run)
    example = finding["example"] | {
        "text": "\u212b",
        "expected_tokens": ["Ãħ"],
        "actual_tokens": ["âĦ", "«"],
    }
    given, expected, actual = (value for _, value in example_rows(example))
    assert given.startswith(r'"\u212b"')
    assert expected.startswith('"Å"')
    assert actual.startswith(r'"\xe2\x84" "\xab"')


def test_every_rule_with_a_fault_has_a_component_unless_it_is_about_the_whole():
    unplaced = {fault.rule for fault in all_faults().values() if not components_of(fault.rule)}
    assert unplaced == {"0210.ties", "0210.unicode-tables", "0237.same-ids", "0241.mixed-tables"}


def explanations_with_every_entry(swaps):
    suite, tasks, _ = default_run(ORACLES)
    batches = [one for one in tasks[BERT].batches if suite.main_rule(one.slot.case) == EVERY_ENTRY]
    subject, task = Subject(lambda: InProcess(swaps)), Task(tasks[BERT].model, batches)
    run = ask_and_judge(subject, suite, Selection(), lambda *_: [task])
    return [cause.explanation for cause in causes_of(run, []) if cause.naming.component == "model"]


def without_entries(is_lost):
    name = "models.wordpiece.WordPiece.__init__"

    def load(self, vocab, *arguments, **keywords):
        kept = {token: id for token, id in vocab.items() if not is_lost(token, id)}
        step(name)(self, kept, *arguments, **keywords)

    return {name: load}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("is_lost", "said"),
    [
        (lambda token, id: 5000 <= id < 5004, "and 1 more. All have ids from 5,000 to 5,003."),
        (lambda token, id: token.isalpha() and len(token) > 15, "All are 16 bytes or longer."),
        (lambda token, id: "q" in token[1:] and token.isalpha(), "All hold the byte 0x71."),
    ],
)
def test_lost_entries_are_listed_with_what_they_share(is_lost, said):
    explanations = explanations_with_every_entry(without_entries(is_lost))
    assert any("these entries fail" in one and said in one for one in explanations)


@pytest.mark.slow
def test_no_entries_are_listed_where_even_a_plain_letter_is_wrong():
    name = "pipeline.Tokenizer.word_ids"
    swaps = {name: lambda self, word: [id + 1 for id in step(name)(self, word)]}
    assert explanations_with_every_entry(swaps) == [
        "The model: your tokenizer gives ids that are all off by 1."
    ]

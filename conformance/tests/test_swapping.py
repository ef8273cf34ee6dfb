"""The reference in the runner's process, as diagnosis uses it."""

import gc
import weakref

import pytest

from tokcert.protocol.operations import ENCODE, operation_giving
from tokcert.suite.loaded import LoadedModel
from tokcert.suite.suite import Suite
from tokcert.swapping.readings import CJK_RANGE
from tokcert.swapping.reference import Reference
from tokcert.swapping.reloading import Reloader


def reference_of_bert(*, expects_swaps):
    suite = Suite()
    model = suite.models["bert-base-uncased@vocab_txt"]
    folder = suite.model_folder(model)
    return Reference(model, folder, lambda: suite.vocabulary(model), expects_swaps)


@pytest.mark.parametrize("expects_swaps", [True, False])
def test_other_readings_are_accepted_however_the_model_was_loaded(expects_swaps):
    reference = reference_of_bert(expects_swaps=expects_swaps)
    unpadded, padded = "a\U0002b820b", "a \U0002b820 b"
    expected, actual = reference.loaded.ids([unpadded, padded])
    request = {"op": ENCODE.name, "texts": [unpadded], "add_special_tokens": False}
    assert reference.accepted_because(request, expected, actual) == CJK_RANGE
    assert reference.accepted_because(request, expected, actual[:1]) is None


def test_a_tokenizer_that_has_answered_is_freed():
    reference = reference_of_bert(expects_swaps=False)
    reference.loaded.ids(["a"])
    tokenizer = weakref.ref(reference.loaded.adapter.tokenizer)
    del reference
    gc.collect()
    assert tokenizer() is None


def test_a_chat_template_with_no_tokenizer_can_be_loaded_again():
    suite = Suite()
    for model in (one for one in suite.models.values() if one.is_for_chat and not one.is_stock):
        assert Reloader(model, suite.model_folder(model)).footprint.ran


@pytest.mark.slow
def test_the_references_stages_are_those_that_upstream_recorded():
    """Diagnosis places a bug by them, and no check judges them."""
    suite, compared = Suite(), 0
    for model in suite.models.values():
        groups = suite.groups(model)
        records = [one for group in groups for one in group.inputs if one.stages]
        if records and not (model.converted_from or model.may_refuse):
            loaded = LoadedModel("reference", model, suite.model_folder(model))
            for record in records:
                for name, expected in record.stages.items():
                    stage = operation_giving(name)
                    (actual,) = loaded.ask(**stage.request([record.input]))[stage.output.reply_key]
                    assert actual == expected, (model.key, name, record.input)
                    compared += 1
    assert compared > 1000

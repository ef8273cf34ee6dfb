import sys

import pytest

pytest.importorskip("mutmut", reason="needs the mutate extra")
if sys.platform == "win32":
    pytest.skip("mutants run in a fork", allow_module_level=True)

from tokcert.judging.plan import Selection
from tokcert.suite.suite import Suite
from tokcert_tools.mutation.mutants import Mutant, mutants_of
from tokcert_tools.mutation.reach import Reach
from tokcert_tools.mutation.trial import KILLED, NOT_REACHED, SURVIVED, TIMED_OUT, Trial

SOURCE = """\
LIMIT = 3
TWICE = LIMIT * 2
def fits(é, strict=True):
    if é not in (TWICE,):
        raise ValueError("too long")
def unused():
    return -1
"""


def test_each_mutant_is_one_edit_and_error_messages_are_left_alone():
    lines = set(SOURCE.splitlines())
    mutated = [set(mutant.apply(SOURCE).splitlines()) - lines for mutant in mutants_of("m", SOURCE)]
    assert mutated == [
        {"LIMIT = 4"},
        {"TWICE = LIMIT / 2"},
        {"TWICE = LIMIT * 3"},
        {"def fits(é, strict=False):"},
        {"    if é in (TWICE,):"},
        {"    return +1"},
        {"    return -2"},
    ]


def test_a_constant_or_default_matters_to_the_models_that_use_it():
    reach = Reach({"m": SOURCE}, {("m", 4): {"a", "b"}, ("m", 5): {"b"}})
    assert [reach.models("m", line) for line in (1, 3, 5, 7)] == [
        {"a", "b"},
        {"a", "b"},
        {"b"},
        set(),
    ]


@pytest.fixture(scope="module")
def trial():
    return Trial(Suite(), Selection("exact", "none", profiles=["sentencepiece-bpe-options"]))


@pytest.mark.parametrize(
    ("module", "old", "new", "verdict"),
    [
        ("models.merging", "min(ranks)", "max(ranks)", KILLED),
        ("sentencepiece.normalizer", r'"\u2581"', '"_"', KILLED),
        ("models.merging", "min(ranks)", "min(iter(int, 1))", TIMED_OUT),
        ("models.merging", "min(ranks)", "sorted(ranks)[0]", SURVIVED),
        ("steps.decoders", "self.suffix = suffix", "self.suffix = None", NOT_REACHED),
    ],
)
def test_verdicts(trial, module, old, new, verdict):
    source = trial.sources[module]
    start = source.index(old)
    mutant = Mutant(module, source.count("\n", 0, start) + 1, start, start + len(old), new)
    assert trial.verdict(mutant) == verdict

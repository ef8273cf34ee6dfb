import pytest

from tokcert.suite.suite import Suite
from tokcert_tools.unseen_bugs.__main__ import BUGS
from tokcert_tools.unseen_bugs.scoring import Outcome, Score, score


@pytest.mark.parametrize(
    ("label", "finding", "outcome"),
    [
        ("a", {"rules": ["a"]}, Outcome.RIGHT),
        ("a", {"rules": ["b"], "suspects": ["a"]}, Outcome.WRONG),
        ("a", {"rules": [], "suspects": ["b", "a"]}, Outcome.SUSPECTED),
        ("a", {"rules": [], "basis": "state"}, Outcome.NO_RULE),
        ("state", {"rules": [], "basis": "state"}, Outcome.RIGHT),
        ("state", {"rules": ["0215.no-state"]}, Outcome.RIGHT),
        ("state", {"rules": ["b"], "basis": "state"}, Outcome.WRONG),
        ("refusal", {"rules": [], "basis": "refusal"}, Outcome.RIGHT),
        ("refusal", {"rules": ["0215.no-state"]}, Outcome.WRONG),
        ("refusal", {"rules": []}, Outcome.NO_RULE),
    ],
)
def test_the_first_finding_is_scored_apart_from_the_later_ones(label, finding, outcome):
    assert score([label], []) == Score(Outcome.NOT_CAUGHT, is_wrong_later=False)
    assert score([label], [finding]) == Score(outcome, is_wrong_later=False)
    assert score([label], [finding, {"rules": ["c"]}]) == Score(outcome, is_wrong_later=True)


def test_each_label_is_a_rule_or_a_basis():
    labels = {label for bug in BUGS.values() for label in bug.labels}
    assert labels - Suite(None).rules.keys() == {"state", "refusal"}

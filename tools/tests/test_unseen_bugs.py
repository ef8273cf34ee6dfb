from pathlib import Path

import pytest

from tokcert.suite.suite import Suite
from tokcert_tools import unseen_bugs
from tokcert_tools.unseen_bugs.__main__ import bugs_in
from tokcert_tools.unseen_bugs.scoring import Outcome, outcome


@pytest.mark.parametrize(
    ("finding", "expected"),
    [
        ({"rules": ["a"]}, Outcome.RIGHT),
        ({"rules": ["b"], "suspects": ["a"]}, Outcome.WRONG),
        ({"rules": [], "suspects": ["b", "a"]}, Outcome.SUSPECTED),
        ({"rules": [], "suspects": ["b"]}, Outcome.NO_RULE),
        (None, Outcome.NOT_CAUGHT),
    ],
)
def test_a_finding_is_held_against_the_labels(finding, expected):
    assert outcome(["a"], finding) is expected


def test_each_label_is_a_rule():
    wrappers = [bug.wrapper for bug in bugs_in(Path(unseen_bugs.__file__).parent).values()]
    singles = [one for wrapper in wrappers for one in getattr(wrapper, "parts", [wrapper])]
    assert len(singles) == 40 + 18
    assert {label for one in singles for label in one.labels} <= Suite(None).rules.keys()

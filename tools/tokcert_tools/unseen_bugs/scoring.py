"""Holding a report's findings against a bug's labels. Release 0.1.0 has no basis or suspects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

_BASES = ("state", "refusal")
_RULE_OF_BASIS = {"state": "0215.no-state"}

Finding = Mapping[str, Any]


class Outcome(Enum):
    NOT_CAUGHT = "not caught"
    RIGHT = "right"
    WRONG = "wrong rule"
    SUSPECTED = "no rule, a right suspect"
    NO_RULE = "no rule, no right suspect"


@dataclass(frozen=True)
class Score:
    first: Outcome
    is_wrong_later: bool


def score(labels: Sequence[str], findings: Sequence[Finding]) -> Score:
    outcomes = [_outcome(labels, finding) for finding in findings] or [Outcome.NOT_CAUGHT]
    return Score(outcomes[0], Outcome.WRONG in outcomes[1:])


def _outcome(labels: Sequence[str], finding: Finding) -> Outcome:
    right = {_RULE_OF_BASIS.get(label, label) for label in labels}
    named = set(finding["rules"])
    if labels[0] in _BASES and named - right:
        return Outcome.WRONG
    if named & right or finding.get("basis") in labels:
        return Outcome.RIGHT
    if named:
        return Outcome.WRONG
    return Outcome.SUSPECTED if right.intersection(finding.get("suspects", ())) else Outcome.NO_RULE

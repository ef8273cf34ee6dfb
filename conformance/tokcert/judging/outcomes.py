"""How a check can end: passed, failed, known, or not checked for one of these reasons."""

from collections import Counter
from enum import Enum
from typing import Literal

Outcome = Literal["passed", "failed", "unsupported", "known", "not_run"]
Counts = dict[Outcome, int]
OUTCOMES: tuple[Outcome, ...] = ("passed", "failed", "unsupported", "known", "not_run")

Tally = Counter[str]
"""Checks that are `planned`, and of those, by `passed`, `failed`, `known` or a Reason."""


class Reason(str, Enum):
    """Why something was not checked. docs/certify.md explains each."""

    REFUSED_TEXT = "refused_text"
    SERVER_ERROR = "server_error"
    STOPPED = "stopped"
    GAVE_UP = "gave_up"
    BAD_LINE = "bad_line"
    TOO_LONG = "too_long"
    DECLINED_MODEL = "declined_model"
    DECLINED_FEATURE = "declined_feature"
    UNDECLARED_FEATURE = "undeclared_feature"
    UNDECLARED_FORMAT = "undeclared_format"
    NOT_COMPARABLE = "not_comparable"
    NOT_STATED = "not_stated"
    UNDECIDED = "undecided"
    # No check stands for these three.
    NEVER_ASKED = "never_asked"
    UNREACHED_ENTRIES = "unreached_entries"
    CHAT_TEMPLATE = "chat_template"


NOT_RUN = (Reason.SERVER_ERROR, Reason.STOPPED, Reason.GAVE_UP, Reason.BAD_LINE, Reason.UNDECIDED)
WITHOUT_CHECKS = (Reason.NEVER_ASKED, Reason.UNREACHED_ENTRIES, Reason.CHAT_TEMPLATE)
UNSUPPORTED = tuple(one for one in Reason if one not in NOT_RUN + WITHOUT_CHECKS)


def summarize(tally: Tally) -> Counts:
    return {
        "passed": tally["passed"],
        "failed": tally["failed"],
        "unsupported": sum(tally[reason] for reason in UNSUPPORTED),
        "known": tally["known"],
        "not_run": sum(tally[reason] for reason in NOT_RUN),
    }


def count_answered(tally: Tally) -> int:
    return tally["passed"] + tally["failed"] + tally["known"]

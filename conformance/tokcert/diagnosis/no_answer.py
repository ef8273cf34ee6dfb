"""Causes for checks that got no answer: one for each kind of thing that the adapter said."""

import re
from collections import defaultdict

from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.suspects import RuleEvidence
from tokcert.diagnosis.unknown import SUSPECTS_SHOWN, group_by_rule
from tokcert.judging.results import Difference
from tokcert.suite.suite import Suite

_PARTICULARS = re.compile(r"""(?s)"[^"]*"|'[^']*'|`[^`]*`|\S*[/\\\d]\S*|[^ -~]+""")
_GIST_WORDS = 6
EXPLANATIONS = {
    "error": "The adapter answered with an error",
    "unsupported": "The adapter declined what it was asked to be certified for",
    "malformed": "The adapter's reply does not follow the protocol",
    "crash": "The adapter crashed",
    "timeout": "The adapter did not answer in time",
}


def group_errors(
    failures: list[Difference], evidence: RuleEvidence, suite: Suite, *, may_name: bool
) -> list[Cause]:
    alike: dict[tuple[str, str], list[Difference]] = defaultdict(list)
    for failure in failures:
        assert failure.error
        kind = failure.error.kind
        gist = _PARTICULARS.sub("", failure.error.message).split()[:_GIST_WORDS]
        alike[kind, " ".join(gist) if kind == "error" else ""].append(failure)
    causes = []
    for (kind, _), members in alike.items():
        # One message is one cause. It has a rule only if that accounts for all of it.
        parts = group_by_rule(members, evidence, suite, lambda _: "", may_name=may_name)
        rule = parts[0].rule if len(parts) == 1 else None
        guesses = (one for part in parts for one in (part.rule, *part.suspects) if one)
        suspects = [] if rule else list(dict.fromkeys(guesses))[:SUSPECTS_SHOWN]
        causes.append(Cause(rule, f"{EXPLANATIONS[kind]}.", members, suspects=suspects))
    return causes

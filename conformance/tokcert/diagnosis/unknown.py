"""Causes for wrong answers that match no catalogued fault."""

from collections import defaultdict

from tokcert.diagnosis.cause import Cause
from tokcert.judging.results import Difference, Results
from tokcert.suite import Suite

_EXPLANATION = "No known fault gives these answers. The rule is that of the smallest failing case."


def group_unknown(failures: list[Difference], results: Results, suite: Suite) -> list[Cause]:
    causes = []
    while failures:
        rule = smallest_rule(failures, results, suite)
        seeds = [f for f in failures if suite.cases[f.series.case]["rules"][0] == rule]
        shared = set.intersection(*(set(suite.models[f.series.model].components) for f in seeds))
        taken, left = [], []
        for failure in failures:
            is_alike = shared <= set(suite.models[failure.series.model].components)
            (taken if is_alike else left).append(failure)
        causes.append(Cause(rule, _EXPLANATION, taken))
        failures = left
    return causes


def smallest_rule(failures: list[Difference], results: Results, suite: Suite) -> str:
    by_case = defaultdict(list)
    for failure in failures:
        by_case[failure.batch.slot.case].append(failure)

    def size(case: str) -> tuple[bool, int]:
        members = by_case[case]
        is_broad = suite.cases[case]["broad"] or members[0].batch.group.op == "sweep"
        return is_broad, min(len(failure.text) for failure in members[:50])

    return str(suite.cases[min(by_case, key=size)]["rules"][0])

"""Causes for checks that got no answer: one for each kind of thing that the adapter said."""

import re
from collections import defaultdict

from tokcert.diagnosis.adapter_mistakes import mostly_failing_models
from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.smallest_case import CaseSizes
from tokcert.judging.results import Difference, Results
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
    failures: list[Difference], results: Results, sizes: CaseSizes, suite: Suite
) -> list[Cause[Difference]]:
    alike: dict[tuple[str, bool, str], list[Difference]] = defaultdict(list)
    for failure in failures:
        assert failure.error
        kind = failure.error.kind
        gist = _PARTICULARS.sub("", failure.error.message).split()[:_GIST_WORDS]
        reason = " ".join(gist) if kind == "error" else ""
        alike[kind, failure.aspect == "load", reason].append(failure)
    causes = []
    answered = [series for series, indexes in results.exact.items() if indexes]
    for (kind, is_load, _), members in alike.items():
        explanation = EXPLANATIONS[kind] + (", at `load`." if is_load else ".")
        # When nothing in a format is answered, the cases say nothing about why.
        failing = {
            model
            for model in mostly_failing_models(members, results)
            if suite.models[model].is_stock
        }
        cases = {
            failure.batch.slot.case for failure in members if failure.batch.slot.model in failing
        }
        formats = {suite.models[model].format for model in failing}
        is_selective = any(suite.models[one.model].format in formats for one in answered)
        has_rule = not cases or is_selective or (len(cases) == 1 and not is_load)
        causes.append(
            Cause(sizes.smallest_rule(members) if has_rule else None, explanation, members)
        )
    return causes

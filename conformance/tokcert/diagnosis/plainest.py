"""Choosing the failure that shows a cause best."""

from typing import Any

from tokcert.diagnosis.cause import Cause
from tokcert.judging.results import Difference
from tokcert.suite.suite import Suite


def severity(failure: Difference, suite: Suite) -> int:
    if failure.is_swept:
        return suite.characters[failure.index].severity
    return suite.characters.severity(failure.text + (failure.record.pair or ""))


def telling_failures(cause: Cause, suite: Suite) -> list[Difference]:
    """Those in cases that cite its rule or its first suspect, if any do."""
    rule = cause.rule or next(iter(cause.suspects), None)
    # A bulk failure may have joined the cause for want of another.
    own = [one for one in cause.failures if not one.batch.group.is_bulk] or cause.failures
    cases = {failure.batch.slot.case for failure in own}
    citing = {case for case in cases if rule in suite.cases[case]["rules"]}
    return [one for one in own if one.batch.slot.case in citing] or own


def plainest(cause: Cause, suite: Suite) -> Difference:
    return min(telling_failures(cause, suite), key=lambda failure: intricacy(failure, suite))


def intricacy(failure: Difference, suite: Suite) -> tuple[Any, ...]:
    """The shortest input is the plainest, among those that need the least to reproduce."""
    return (
        failure.aspect == "load" and failure.expected is None,
        len(failure.batch.needs),
        not suite.models[failure.batch.slot.model].is_stock,
        failure.is_swept,
        len(failure.batch.group.context) if failure.is_swept else len(failure.text),
        severity(failure, suite),
    )

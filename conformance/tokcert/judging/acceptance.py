"""What passes: upstream's answer at any level, and at `core` a few more (ADR 0210)."""

from collections.abc import Iterable

from tokcert.judging.ties import TIES, TieTest
from tokcert.protocol.operations import Answer, output_named
from tokcert.suite.records import Alternative


def first_wrong_output(expected: Answer, actual: Answer) -> str | None:
    """Among those that were asked for."""
    for name, value in actual.items():
        if name not in expected or not output_named(name).agrees(expected[name], value):
            return name
    return None


def agrees(expected: Answer, actual: Answer) -> bool:
    return first_wrong_output(expected, actual) is None


def accepted_because(
    text: str,
    upstream: Answer,
    actual: Answer,
    alternatives: Iterable[Alternative],
    is_tie: TieTest | None,
) -> str | None:
    """The rule under which `core` accepts an answer that is not upstream's, if there is one.

    `alternatives` may be worked out on demand: no more of them are taken than are needed.
    `is_tie` is None for a model that has no scores.
    """

    def ties_with(right: Answer) -> bool:
        if is_tie is None or "ids" not in actual or right["ids"] == actual["ids"]:
            return False
        return is_tie(text, right["ids"], actual["ids"])

    if ties_with(upstream):
        return TIES
    # A port may have other Unicode tables and break a tie the other way too.
    ties_with_one = False
    for rule, answer in alternatives:
        if agrees(answer, actual):
            return rule
        ties_with_one = ties_with_one or ties_with(answer)
    return TIES if ties_with_one else None

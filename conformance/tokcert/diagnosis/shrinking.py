"""Taking away all that a failure does not need: settings, the second text, and then characters."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from tokcert.console.text import first_difference
from tokcert.diagnosis.questions import Observation, Question

Input = TypeVar("Input", str, tuple[int, ...])
Holds = Callable[[Question], bool]
"""Whether a question still fails in the same way. It says no once its work is used up."""

_SHORT = 12
_REACH_OF_WINDOWS = (32, 512)


def shrink(whole: Input, holds: Callable[[Input], bool]) -> Input:
    """Never to the empty input, which ports get wrong for reasons of its own."""
    size = len(whole) // 2
    while size:
        starts = range(0, len(whole), size)
        shorter = (whole[:start] + whole[start + size :] for start in starts)
        if smaller := next(filter(holds, filter(None, shorter)), None):
            whole, size = smaller, min(size, len(smaller) // 2)
        else:
            size //= 2
    # Tokens regroup when a character goes, so a part may show what no single deletion does.
    while 1 < len(whole) <= _SHORT and (smaller := next(filter(holds, _parts(whole)), None)):
        whole = smaller
    return whole


def _parts(whole: Input) -> list[Input]:
    spans = [(start, stop) for stop in range(len(whole) + 1) for start in range(stop)]
    kept = [whole[start:stop] for start, stop in spans]
    cut = [whole[:start] + whole[stop:] for start, stop in spans]
    return sorted((one for one in dict.fromkeys(kept + cut) if one and one != whole), key=len)


def with_fewer_settings(question: Question, holds: Holds) -> Question:
    while simpler := next(filter(holds, _simpler_settings(question)), None):
        question = simpler
    return question


def _simpler_settings(question: Question) -> Iterator[Question]:
    if question.second_input is not None:
        yield question._replace(second_input=None)
        yield question._replace(input=question.second_input, second_input=None)
    for flag in sorted(question.flags):
        yield question._replace(flags=question.flags - {flag})


def with_shorter_inputs(question: Question, holds: Holds) -> Question:
    first = shrink(question.input, lambda one: holds(question._replace(input=one)))
    question = question._replace(input=first)
    second = question.second_input
    second = second and shrink(second, lambda one: holds(question._replace(second_input=one)))
    return question._replace(second_input=second)


def in_plain_letters(question: Question, holds: Holds) -> Question:
    """Each character that only has to be there becomes `a`, so that the others stand out."""
    text = question.input
    for at in range(len(text) if isinstance(text, str) and len(text) <= _SHORT else 0):
        plainer = question._replace(input=f"{question.input[:at]}a{question.input[at + 1 :]}")
        if text[at] != "a" and holds(plainer):
            question = plainer
    return question


def windows(seen: Observation) -> Iterator[Question]:
    """Stretches of a long input, around where the answers seem to part."""
    question, (expected, actual) = seen.question, seen.values
    share = first_difference(expected, actual) / len(expected) if expected and actual else 0
    middle = int(share * len(question.input))
    for reach in _REACH_OF_WINDOWS:
        if len(question.input) > 4 * reach:
            part = question.input[max(0, middle - reach) : middle + reach]
            second = question.second_input and question.second_input[:reach]
            yield question._replace(input=part, second_input=second)

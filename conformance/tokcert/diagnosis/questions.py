"""One input with its settings, and what upstream and the adapter make of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from tokcert.judging.acceptance import first_wrong_output
from tokcert.judging.plan import Batch, Slot
from tokcert.judging.results import Difference
from tokcert.protocol.operations import ENCODE, Answer, Message, operation_giving, output_named
from tokcert.protocol.replies import AdapterError
from tokcert.suite.groups import Group
from tokcert.suite.records import Record

_PARTICULARS = re.compile(r"""(?s)"[^"]*"|'[^']*'|`[^`]*`|\[.*|\S*[/\\\d]\S*|[^ -~]+""")
_GIST_WORDS = 6


class Question(NamedTuple):
    input: Any
    """A text, or a tuple of ids."""
    aspect: str = ENCODE.output.name
    second_input: Any = None
    flags: frozenset[str] = frozenset()
    """The parameters that are set."""

    @classmethod
    def of(cls, record: Record, group: Group, aspect: str) -> "Question":
        first, second = (
            tuple(one) if isinstance(one, list) else one
            for one in (record.input, record.second_input)
        )
        flags = frozenset(name for name, is_set in group.parameters.items() if is_set)
        return cls(first, aspect, second, flags)

    @property
    def size(self) -> int:
        return len(self.input) + len(self.second_input or ())

    @property
    def record(self) -> Record:
        first, second = (
            list(one) if isinstance(one, tuple) else one for one in (self.input, self.second_input)
        )
        return Record(first, second)

    @property
    def settings(self) -> tuple[Any, ...]:
        """Questions that share these can share a request."""
        return self.aspect, self.flags, self.second_input is None

    def group(self, case: str = "", model: str = "") -> Group:
        return Group(
            case,
            model,
            operation_giving(self.aspect).name,
            parameters=dict.fromkeys(self.flags, True),
        )


def request_for(questions: Sequence[Question]) -> Message:
    aspect, group = questions[0].aspect, questions[0].group()
    want = [] if aspect == group.operation.output.name else [aspect]
    return group.request([one.record for one in questions], want)


@dataclass(frozen=True)
class Observation:
    question: Question
    expected: Answer | None
    """None where the input cannot be compared."""
    actual: Answer | None = None
    error: AdapterError | None = None

    @classmethod
    def of(cls, failure: Difference) -> "Observation":
        record, aspect = failure.record, failure.aspect
        question = Question.of(record, failure.batch.group, aspect)
        expected = {**record.answer, aspect: failure.expected}
        actual = None if failure.error else {aspect: failure.actual}
        return cls(question, expected, actual, failure.error)

    @property
    def wrong_output(self) -> str | None:
        """The ids, if those are wrong already."""
        if self.expected is None or self.actual is None:
            return None
        return first_wrong_output(self.expected, self.actual)

    @property
    def differs(self) -> bool:
        return self.expected is not None and bool(self.error or self.wrong_output)

    @property
    def values(self) -> tuple[Any, Any]:
        """The expected and the actual answer, as a failure has them."""
        name = self.question.aspect
        expected = self.expected[name] if self.expected else None
        if self.actual is None:
            return expected, None
        return output_named(name).contrast(expected, self.actual[name])

    def as_failure(self, slot: Slot) -> Difference:
        question = self.question
        batch = Batch(slot, question.group(slot.case, slot.model), question.aspect, (), ())
        record = replace(question.record, answer=self.expected or {})
        return Difference(batch, question.aspect, 0, *self.values, self.error, held_record=record)


def gist(error: AdapterError) -> str:
    """Its kind and first words, without what differs from input to input."""
    words = _PARTICULARS.sub("", error.message).split()[:_GIST_WORDS]
    return " ".join([error.kind, *words]) if error.kind in ("error", "malformed") else error.kind

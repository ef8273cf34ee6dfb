"""The adapter and the confined reference on one model's template, asked the same thing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from tokcert.diagnosis.chat import parting
from tokcert.diagnosis.chat.parting import Parting
from tokcert.diagnosis.chat.replaying import FAULT, LINE_AT, REPLAYING
from tokcert.diagnosis.chat.shrinking import Conversation, shrunk
from tokcert.faults.fault import Fault
from tokcert.judging.results import Difference
from tokcert.protocol.operations import CHAT, Message
from tokcert.protocol.replies import AdapterError, Implementation, NotServed
from tokcert.protocol.session import RunStopped, Session
from tokcert.suite.confined import confined, is_refusal
from tokcert.suite.model import Model
from tokcert.suite.records import Record
from tokcert.suite.spelling import Spelling
from tokcert.suite.suite import Suite
from tokcert.swapping.chat_reference import alternatives_in, answer_in

PROMPT = CHAT.output.name


@dataclass
class Experiments:
    suite: Suite
    implementation: Implementation
    level: str
    model: Model
    session: Session
    _passed_by_aspect: dict[str, list[Record]] = field(default_factory=dict)

    def parting_of(self, failure: Difference) -> Parting:
        """A failure of the ids comes here only if the prompt, where it is shown, is right."""
        if failure.error:
            return parting.of_error(failure.error, is_at_load=failure.aspect == "load")
        expected, actual = failure.expected, failure.actual
        if isinstance(expected, str) and actual.endswith(expected):
            before = actual[: len(actual) - len(expected)]
            if any(one["content"] == before for one in self.suite.vocabulary(self.model).added):
                return parting.of_token_in_front(before)
        shows_prompts = CHAT.feature in self.implementation.features
        return parting.of_answers(expected, actual, self._spell, is_prompt_right=shows_prompts)

    def passes_alone(self, failure: Difference) -> bool:
        with suppress(AdapterError):
            return bool(self._adapters(failure.record.input, failure.aspect) == failure.expected)
        return False

    def faults_like(self, failure: Difference, faults: Sequence[Fault]) -> list[Fault]:
        """Those that part from upstream just so, and spoil nothing that the adapter passes."""
        aspect = failure.aspect

        def is_alike(fault: Fault) -> bool:
            answer = self._under(fault, failure.record, aspect)
            if answer == failure.expected:
                return False
            if answer is None or failure.error:
                return answer is None and failure.error is not None
            return self.parting_of(replace(failure, actual=answer)) == self.parting_of(failure)

        def spoils_nothing(fault: Fault) -> bool:
            if aspect not in self._passed_by_aspect:
                self._passed_by_aspect[aspect] = list(self._passed(aspect))
            passed = self._passed_by_aspect[aspect]
            return all(self._under(fault, one, aspect) == one.answer[aspect] for one in passed)

        return [fault for fault in faults if is_alike(fault) and spoils_nothing(fault)]

    def shrunk(self, failure: Difference) -> Difference:
        """It keeps its way of parting, and `core` accepts none of the steps to it."""
        signature, smallest = self.parting_of(failure).signature, [failure]

        def holds(conversation: Conversation) -> bool:
            seen = self._failure_on(conversation, failure)
            is_alike = bool(seen and self.parting_of(seen).signature == signature)
            smallest.extend([seen] if seen and is_alike else [])
            return is_alike

        shrunk(failure.record.input, holds)
        return smallest[-1]

    def line_at(self, place: int, conversation: Conversation) -> tuple[int, str] | None:
        reply = self._references(conversation | {LINE_AT: place})
        return (reply["line"], reply["source"]) if "line" in reply else None

    def _failure_on(self, conversation: Conversation, like: Difference) -> Difference | None:
        aspect, reply = like.aspect, self._references(conversation)
        record = Record(conversation, answer=answer_in(reply))
        copy = self.suite.copy
        is_askable = not copy or copy.conversion.can_ask_chat(record)
        if not (is_askable and (record.answer or is_refusal(reply))):
            return None
        accepted = alternatives_in(reply) if self.level == "core" else []
        right = [one.get(aspect) for one in (record.answer, *(one.answer for one in accepted))]
        actual, error = None, None
        try:
            if aspect != PROMPT and self._shows_wrong_prompt(record):
                return None
            actual = self._adapters(conversation, aspect)
        except AdapterError as raised:
            if isinstance(raised, NotServed) or raised.kind != "error":
                return None
            error = raised
        if actual in right:
            return None
        return replace(like, expected=right[0], actual=actual, error=error, held_record=record)

    def _shows_wrong_prompt(self, record: Record) -> bool:
        shows = CHAT.feature in self.implementation.features
        return shows and self._adapters(record.input, PROMPT) != record.answer.get(PROMPT)

    def _passed(self, aspect: str) -> Iterator[Record]:
        features = {*self.implementation.features, CHAT.feature}
        for group in self.suite.groups(self.model):
            for at, record in enumerate(group.inputs):
                if record.answer and features >= {*record.needs} and at not in group.left_out:
                    with suppress(AdapterError):
                        if self._adapters(record.input, aspect) == record.answer[aspect]:
                            yield record

    def _adapters(self, conversation: Conversation, aspect: str) -> Any:
        request = CHAT.request([conversation], want=[] if aspect == PROMPT else [aspect])
        try:
            self.session.load(self.suite.load_request(self.model, self.implementation.features))
            return self.session.ask(request)[aspect][0]
        except AdapterError as error:
            if error.kind == "timeout" or self.session.limits.is_used_up:
                raise RunStopped from None
            raise

    def _under(self, fault: Fault, record: Record, aspect: str) -> Any:
        return answer_in(self._references(record.input | {FAULT: fault.id})).get(aspect)

    def _references(self, conversation: Conversation) -> Message:
        load = self.model.load_request(self.suite.model_folder(self.model))
        return confined(REPLAYING).chat(load, conversation)

    def _spell(self, ids: Sequence[int]) -> list[bytes]:
        vocabulary = self.suite.vocabulary(self.model)
        added = {one["id"] for one in vocabulary.added}
        spelling = Spelling("ByteLevel" in self.model.components, "\u2581")
        tokens = (vocabulary.tokens.get(id, "\ufffd") for id in ids)
        return [
            one.encode() if id in added else spelling.data(one)
            for id, one in zip(ids, tokens, strict=True)
        ]

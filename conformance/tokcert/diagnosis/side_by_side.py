"""The adapter and the reference on one model, asked the same thing."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tokcert.diagnosis.cause import Stage
from tokcert.diagnosis.questions import Observation, Question, gist, request_for
from tokcert.protocol.batches import Answers, answers_to
from tokcert.protocol.offsets import Texts
from tokcert.protocol.operations import Answer, Message, stages
from tokcert.protocol.replies import AdapterError, Implementation, NotServed, outputs_of
from tokcert.protocol.session import RunStopped, Session
from tokcert.suite.loaded import LoadedModel, Refusal
from tokcert.suite.model import Model
from tokcert.suite.suite import Suite
from tokcert.swapping.reference import Reference

# Work is counted in characters, not in seconds, so that results repeat.
WORK_OF_A_SHRINK = 100_000
_WORK_OF_AN_INPUT = 20
_WORK_OF_AN_ERROR = {"crash": WORK_OF_A_SHRINK // 10, "timeout": WORK_OF_A_SHRINK // 3}


@dataclass
class SideBySide:
    """Its session is its own, so that what it sees does not depend on `--jobs`."""

    suite: Suite
    model: Model
    implementation: Implementation
    session: Session
    may_pass_at_core: bool = True
    """False saves trying the other readings, for an adapter that a whole run found none in."""
    expects_a_new_bug: bool = True
    """Only a new one has the faults replayed."""
    has_hung: bool = False
    _work: int = 0

    @cached_property
    def reference(self) -> Reference:
        suite, model = self.suite, self.model
        folder = suite.model_folder(model)
        expects_swaps = self.may_pass_at_core or self.expects_a_new_bug
        return Reference(model, folder, lambda: suite.vocabulary(model), expects_swaps)

    @property
    def work(self) -> int:
        return self._work + self.reference.characters_encoded

    def observe(self, question: Question) -> Observation:
        return self.observe_all([question])[0]

    def observe_all(self, questions: Sequence[Question]) -> list[Observation]:
        self.session.begin_load(self._load_request)
        if self.reference.loaded:  # Both are read while the adapter loads.
            self.reference.vocabulary()
        expected = dict(zip(questions, self.expected_answers(questions), strict=True))
        seen = {question: Observation(question, None) for question in questions}
        batches = defaultdict(list)
        for question in (one for one in expected if expected[one] is not None):
            batches[question.settings].append(question)
        for batch in batches.values():
            answers = self._adapters_answers(batch)
            for at, question in enumerate(batch[: len(answers)]):
                error = answers.errors.get(at)
                actual = None if error else answers.row(at)
                if not isinstance(error, NotServed):
                    seen[question] = Observation(question, expected[question], actual, error)
        return [seen[question] for question in questions]

    def expected_answers(self, questions: Sequence[Question]) -> list[Answer | None]:
        """None where the reference has none, or the adapter must not be sent the input."""
        loaded = self.reference.loaded
        answers = (self.answer_of(loaded, one) if loaded else None for one in questions)
        return [
            answer if answer and self._may_ask(question, answer) else None
            for question, answer in zip(questions, answers, strict=True)
        ]

    def answer_of(self, loaded: LoadedModel, question: Question) -> Answer | None:
        """In the adapter's unit of offsets."""
        request, unit = request_for([question]), self.implementation.offset_unit
        if question.aspect == "offsets" and question.second_input is not None and unit != "scalar":
            return None  # The reply does not say which text each span is in.
        try:
            reply = loaded.ask(**request)
        except Refusal:
            return None
        texts = Texts(question.record.text, None, None)
        outputs = outputs_of(request)
        return {one.name: one.in_unit(reply[one.reply_key][0], texts, unit) for one in outputs}

    def way_of(self, seen: Observation) -> str | None:
        """How it differs, if it does. Shrinking holds on to that."""
        if not seen.differs:
            return None
        if seen.error:
            return gist(seen.error)
        if seen.question.aspect == "chunks" and not isinstance(seen.values[0], str):
            return "timing"
        return self.accepted_because(seen) or seen.wrong_output

    def accepted_because(self, seen: Observation) -> str | None:
        """The rule under which `core` accepts this answer, if it differs and there is one."""
        is_other_ids = self.may_pass_at_core and seen.wrong_output == "ids"
        if not (is_other_ids and seen.expected and seen.actual):
            return None
        request = request_for([seen.question._replace(aspect="ids")])
        return self.reference.accepted_because(request, seen.expected["ids"], seen.actual["ids"])

    def first_differing_stage(self, seen: Observation) -> Stage | None:
        """For an adapter that shows its stages."""
        question = seen.question
        offered = [one for one in stages() if one.feature in self.implementation.features]
        if question.aspect != "ids" or seen.error or not offered:
            return None
        asked = [Question(question.input, one.output.name) for one in stages()]
        for stage, answered in zip(stages(), self.expected_answers(asked), strict=True):
            if answered and stage in offered:
                shown = self.observe(Question(question.input, stage.output.name))
                if shown.error:
                    return None  # These operations only help. They never fail a check.
                if shown.differs:
                    right, wrong = shown.values
                    return Stage(name=stage.name, text=question.input, expected=right, actual=wrong)
            elif answered:
                return None
        return Stage(name="model", text=question.input, expected=None, actual=None)

    def _may_ask(self, question: Question, answer: Answer) -> bool:
        """Shrinking can make a text spell an added token, or lose a flag that a copy needs."""
        record, copy = replace(question.record, answer=answer), self.suite.copy
        if self._undeclared and self._undeclared.search(f"{record.text}\0{record.pair or ''}"):
            return False
        group = replace(question.group(), inputs=[record])
        carried = copy.conversion.carried_over(group, lambda one: one.inputs) if copy else group
        return carried is not None and carried.parameters == group.parameters

    @cached_property
    def _undeclared(self) -> re.Pattern[str] | None:
        if "added_tokens" in self.implementation.features:
            return None
        added = (one for one in self.suite.vocabulary(self.model).added if one["content"])
        spellings = (f"(?{'i' * one['normalized']}:{re.escape(one['content'])})" for one in added)
        return re.compile("|".join(spellings) or "(?!)")

    @cached_property
    def _load_request(self) -> Message:
        return self.suite.load_request(self.model, self.implementation.features)

    def _adapters_answers(self, questions: list[Question]) -> Answers:
        session = self.session
        session.limits.restarts = session.limits.hangs = 0
        try:
            session.load(self._load_request)
        except AdapterError as error:
            raise RunStopped(f"The adapter did not start again ({error}).") from None
        answers = answers_to(request_for(questions), session)
        if answers.stopped:
            raise answers.stopped
        kinds = [error.kind for error in answers.errors.values()]
        self.has_hung |= "timeout" in kinds
        self._work += sum(one.size + _WORK_OF_AN_INPUT for one in questions)
        self._work += sum(_WORK_OF_AN_ERROR.get(kind, 0) for kind in kinds)
        return answers

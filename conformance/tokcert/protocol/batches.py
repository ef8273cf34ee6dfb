"""Getting each input's answer out of an adapter that may crash, hang or talk nonsense."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

from tokcert.protocol.operations import Answer, Message, operation_named
from tokcert.protocol.replies import REFUSALS, AdapterError, input_key, outputs_of, read_answers
from tokcert.protocol.session import Exchange, RunStopped, Session

# Within one case on one model. Past either, its other inputs are not run, and the run goes on.
MAX_CASE_RESTARTS = 20
MAX_CASE_ERRORS = 10_000
_SHRINK = 8


@dataclass
class Answers:
    columns: dict[str, list[Any]]
    """None where `errors` has the position. Shorter than the batch if the rest was not run."""
    errors: dict[int, AdapterError] = field(default_factory=dict)
    stopped: RunStopped | None = None
    """To raise, once the answers that came before it are judged."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def row(self, at: int) -> Answer:
        return {name: column[at] for name, column in self.columns.items()}

    def extend(self, more: "Answers") -> None:
        self.errors |= {len(self) + at: error for at, error in more.errors.items()}
        for key, column in self.columns.items():
            column += more.columns[key]


def answers_to(request: Message, session: Session) -> Answers:
    batches = Batches(session)
    batches.submit(request)
    return batches.collect()


class Batches:
    """A queue of requests to one session, which are sent ahead of their turn."""

    def __init__(self, session: Session) -> None:
        self._session, self._limits = session, session.limits
        self._submitted: deque[Exchange] = deque()
        self.begin_case()

    def begin_case(self, *, ends_at_a_hang: bool = False) -> None:
        self._restarts_before_case, self._case_errors = self._session.restarts, 0
        self._case_ends_at_a_hang, self._case_has_ended = ends_at_a_hang, False

    @property
    def has_room(self) -> bool:
        """Whether one more batch should be submitted before the oldest is collected."""
        return len(self._submitted) <= self._session.window

    def submit(self, request: Message) -> None:
        """Queues a batch. The adapter works on it until `collect` comes to it."""
        self._submitted.append(Exchange(request, self._limits.timeout))
        self._send_ahead()

    def collect(self) -> Answers:
        """For the oldest batch, each input's answer, or the error that this very input causes."""
        session, batch = self._session, self._submitted.popleft()
        request = batch.request
        answers = Answers({output.name: [] for output in outputs_of(request)})
        try:
            if batch.is_sent and not self._may_go_on():
                session.outcome(batch)
            while len(answers) < _size(request) and self._may_go_on():
                if len(answers) or not batch.is_sent:
                    session.clear_the_way()
                    part = _part(request, len(answers), session.batch_limit)
                    session.send(batch := Exchange(part, self._limits.timeout))
                try:
                    answers.extend(Answers(read_answers(batch.request, session.reply_to(batch))))
                except AdapterError as error:
                    session.clear_the_way()
                    self._blame(batch, error, answers)
        except RunStopped as stopped:
            answers.stopped = stopped
        self._send_ahead()
        return answers

    def _send_ahead(self) -> None:
        """Starting the adapter again, and cutting a batch into parts, are left to `collect`."""
        for batch in (batch for batch in self._submitted if not batch.is_sent):
            fits = _size(batch.request) <= self._session.batch_limit
            if not (self._session.can_send_ahead and fits and self._may_go_on()):
                return
            self._session.send(batch)

    def _blame(self, batch: Exchange, batch_error: AdapterError, answers: Answers) -> None:
        """One input at a time: unlike halving, that costs one restart for each bad input."""
        request, start, errors = batch.request, len(answers), len(answers.errors)
        size = _size(request)
        doubts_company = batch.had_company and batch_error.kind not in REFUSALS
        if size == 1 and not doubts_company:
            return answers.extend(self._blamed(request, batch_error))
        while len(answers) - start < size and self._may_go_on():
            single = _part(request, len(answers) - start, 1)
            try:
                answers.extend(Answers(self._session.ask(single)))
            except AdapterError as error:
                answers.extend(self._blamed(single, error))
        if len(answers) - start < size or len(answers.errors) > errors:
            return None
        if doubts_company and self._fails_only_in_company(request):
            return None
        if size > 1:
            self._session.batch_limit = max(1, size // _SHRINK)
        if batch_error.kind != "timeout":
            when = "in a batch" if size > 1 else "after earlier requests"
            why = f"{when}, though each input is answered alone: {batch_error.message}"
            answers.errors[start] = AdapterError(batch_error.kind, why)

    def _fails_only_in_company(self, request: Message) -> bool:
        """An adapter that makes a new reader for each line loses what the last one read ahead."""
        return self._answers_copies(request, 1) and not self._answers_copies(request, 2)

    def _answers_copies(self, request: Message, count: int) -> bool:
        copies = [Exchange(request, self._limits.timeout) for _ in range(count)]
        for copy in copies:
            self._session.send(copy)
        self._session.clear_the_way()
        self._session.window = 1
        return all(isinstance(copy.outcome, dict) for copy in copies)

    def _blamed(self, request: Message, error: AdapterError) -> Answers:
        error.__traceback__ = error.__context__ = None  # They would keep every caller alive.
        self._case_errors += 1
        if error.kind == "timeout":
            self._limits.hangs += 1
            self._case_has_ended = self._case_ends_at_a_hang
        return Answers({output.name: [None] for output in outputs_of(request)}, {0: error})

    def _may_go_on(self) -> bool:
        if self._limits.is_used_up or self._case_has_ended:
            return False
        restarts = self._session.restarts - self._restarts_before_case
        return restarts < MAX_CASE_RESTARTS and self._case_errors < MAX_CASE_ERRORS


def _size(request: Message) -> int:
    return len(request[input_key(request)])


def _part(request: Message, start: int, size: int) -> Message:
    second = operation_named(request["op"]).second_input
    columns = request.keys() & {input_key(request), second.key if second else None}
    return request | {key: request[key][start : start + size] for key in columns}

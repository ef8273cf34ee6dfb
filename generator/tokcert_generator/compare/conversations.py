"""`compare` on a corpus of conversations, as a source of checks."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Generator, Hashable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from tokcert.checks import Checks
from tokcert.console.commands import command_line
from tokcert.console.errors import InputError
from tokcert.diagnosis.chat.causes import MOST_SHRUNK
from tokcert.diagnosis.chat.experiments import PROMPT, Experiments
from tokcert.judging.jobs import TaskStream
from tokcert.judging.outcomes import Reason, count_answered
from tokcert.judging.plan import Selection, Slot, Task, case_batches
from tokcert.judging.results import Difference, Results
from tokcert.judging.run import Run, Tasks
from tokcert.protocol.operations import CHAT
from tokcert.protocol.replies import Implementation
from tokcert.protocol.session import Session, Subject
from tokcert.reports.certificate import Account
from tokcert.reports.examples import example_of
from tokcert.reports.findings import finding_of
from tokcert.reports.types import DocumentSource
from tokcert.suite.groups import Group
from tokcert.suite.loaded import Refusal
from tokcert.suite.model import Model
from tokcert_generator.compare.checks import Request
from tokcert_generator.compare.corpus import Corpus, Document
from tokcert_generator.compare.documents import comparison_of
from tokcert_generator.compare.live_suite import CORPUS, LiveSuite
from tokcert_generator.converted.copy import Copy
from tokcert_generator.own_model.model import OwnModel
from tokcert_generator.recording.conversations import ChatUpstream

_CONVERSATIONS_PER_TASK = 64


@dataclass
class _Way:
    """One way of differing."""

    shortest: Difference
    first_line: int
    documents: int = 0


class ConversationChecks(Checks):
    """It keeps one conversation for each way of differing, so a corpus need not fit in memory."""

    suite: LiveSuite

    def __init__(
        self, own: OwnModel, request: Request, subject: Subject, copy: Copy | None
    ) -> None:
        assert request.corpus
        if request.fuzz:
            raise InputError("--fuzz draws texts, and this corpus holds conversations. Drop it.")
        if not own.chat_models:
            raise InputError(
                f"{own.source.name}: has no chat template, and the corpus holds conversations. "
                "Give a model's whole folder as --model."
            )
        suite = LiveSuite(own, copy, is_chat=True)
        self._models = {suite.format_sent(model): model for model in suite.models.values()}
        if request.format and request.format not in self._models:
            held = ", ".join(self._models)
            raise InputError(f"--format {request.format}: the template is in {held}. Give one.")
        super().__init__(suite, Selection(request.level, "none"))
        self._request, self._subject = request, subject
        self._corpus: Corpus = request.corpus
        self._source: DocumentSource = {"corpus": request.corpus.path.name}
        self._lines: dict[int, list[int]] = {}
        self._ways: dict[Hashable, _Way] = {}
        self._counts: Counter[str] = Counter()
        self._notes: dict[str, str] = {}

    def close(self) -> None:
        """It has no process of its own."""

    def plan(self) -> Callable[[Implementation, Session], Tasks]:
        return self._plan

    def _plan(self, adapter: Implementation, session: Session) -> Tasks:
        """One format is enough: the first that the adapter reads."""
        chosen = self._request.format
        formats = (
            [chosen] if chosen else sorted(self._models, key=lambda one: one not in adapter.formats)
        )
        model = self._models[formats[0]]
        self._experiments = Experiments(self.suite, adapter, self.selection.level, model, session)
        return TaskStream(self._tasks(model), self._review, self.selection.level)

    def _tasks(self, model: Model) -> Generator[Task, None, None]:
        slot, digest = Slot(CORPUS, model.key, model.profile, CHAT.name), hashlib.sha256()
        upstream, documents = ChatUpstream(model, self.suite.folder), self._corpus.documents()
        while part := list(islice(documents, _CONVERSATIONS_PER_TASK)):
            digest.update(json.dumps([conversation for _, conversation in part]).encode())
            self._source["sha256"] = digest.hexdigest()
            answered = dict(self._answered(part, upstream))
            group = Group(
                CORPUS, model.key, CHAT.name, want=upstream.want, inputs=[*answered.values()]
            )
            if answered:
                self._lines[id(group)] = list(answered)
                self.suite.sample.setdefault(model.key, group)
            self._counts["skipped"] += (unaskable := len(part) - len(answered))
            yield Task(
                model, [*case_batches(model, group)], {(slot, Reason.NOT_COMPARABLE): unaskable}
            )
        yield Task(model, [], {(slot, Reason.BAD_LINE): self._corpus.bad_lines})

    def _answered(self, part: list[Document], upstream: ChatUpstream) -> Iterator[Document]:
        copy = self.suite.copy
        for line, conversation in part:
            try:
                record = upstream.sound_record(conversation)
            except Refusal as refusal:
                said = (
                    f"Upstream has no prompt for some lines, first for line {line:,} ({refusal})."
                )
                self._notes.setdefault("refused", said)
                continue
            if copy is None or copy.conversion.can_ask_chat(record):
                yield line, record

    def _review(self, task: Task, results: Results) -> None:
        if not task.batches:
            return
        lines = self._lines.pop(id(task.batches[0].group))
        asked = (one for one in task.batches if count_answered(results.counts[one.slot]))
        answered = {at for batch in asked for at in batch.indexes}
        failures = sorted(results.failures, key=lambda one: one.batch.aspect == PROMPT)
        # Where both are wrong, the prompt is what to show.
        differing = {failure.index: failure.whole() for failure in failures}
        results.failures = []
        self._counts.update(documents=len(answered), differing_documents=len(differing))
        self._counts["skipped"] += len(lines) - len(answered)
        exact_only = results.core_only.total() // (1 + self._has_both(task))
        self._counts["exact_only_documents"] += exact_only
        for at, failure in sorted(differing.items()):
            signature = self._experiments.parting_of(failure).signature
            if signature in self._ways or len(self._ways) < MOST_SHRUNK:
                way = self._ways.setdefault(signature, _Way(failure, lines[at]))
                way.shortest = min(way.shortest, failure, key=lambda one: len(one.text))
                way.documents += 1

    def _has_both(self, task: Task) -> bool:
        declared = self._experiments.implementation.features
        return len({one.aspect for one in task.batches if one.needs[0] in declared}) > 1

    def diagnose(self, run: Run) -> Account:
        ways = {id(way.shortest): way for way in self._ways.values()}
        kept = replace(run.results, failures=[way.shortest for way in ways.values()])
        rerun, findings = command_line(["tokcert", "compare", *self._subject.arguments]), []
        for cause in self.causes(replace(run, results=kept)):
            some = [ways[id(failure)] for failure in cause.failures]
            finding = finding_of(cause, run)
            finding["count"], finding["rerun"] = sum(way.documents for way in some), rerun
            first = min(way.first_line for way in some)
            finding["in_documents"] = {"tokens": 0, "first": first, "case": None}
            findings.append(finding)
        account = self.about_copy(sorted(findings, key=lambda one: -one["count"]))
        for rule, count in sorted(run.results.core_only.items()):
            # The conversation is not shrunk, and may be private.
            example = example_of(run.results.core_examples[rule], self.suite)
            example |= {"text": "", "input": {}, "expected": "", "actual": "", "aspect": PROMPT}
            example |= {"expected_tokens": [], "actual_tokens": []}
            account.core_only.append({"rule": rule, "count": count, "example": example})
        account.notes += self._notes.values()
        if left := self._counts["differing_documents"] - sum(one["count"] for one in findings):
            account.notes.append(f"{left:,} more conversations differ, and were not examined.")
        model, tally = self._experiments.model, run.counts_by(lambda slot: None)[None]
        account.extras["comparisons"] = [comparison_of(model, self._source, self._counts, tally)]
        account.extras["bad_lines"] = self._corpus.bad_lines
        return account

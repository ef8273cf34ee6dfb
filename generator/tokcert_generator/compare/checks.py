"""`compare` as a source of checks: each source of documents, on each format of the model."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from random import Random

from tokcert.checks import Checks
from tokcert.console.commands import command_line
from tokcert.console.errors import InputError
from tokcert.console.progress import progress
from tokcert.diagnosis.examining import Examiner
from tokcert.judging.jobs import TaskStream
from tokcert.judging.outcomes import Reason
from tokcert.judging.plan import Batch, Selection, Slot, Task
from tokcert.judging.results import Results
from tokcert.judging.run import Run, Tasks
from tokcert.protocol.replies import AdapterError, Implementation
from tokcert.protocol.session import RunStopped, Session, Subject
from tokcert.reports.certificate import Account
from tokcert.reports.findings import finding_of
from tokcert.reports.types import CoreOnly, DocumentSource
from tokcert.suite.groups import Group
from tokcert.suite.model import Model
from tokcert.suite.records import Record
from tokcert_generator.compare.corpus import Corpus, Document
from tokcert_generator.compare.counting import DocumentCounter
from tokcert_generator.compare.documents import Documents
from tokcert_generator.compare.findings import findings_of
from tokcert_generator.compare.fuzz import WORDS, fuzzed_texts
from tokcert_generator.compare.live_suite import CORPUS, FUZZ, LiveSuite, special_tokens_task
from tokcert_generator.compare.side_by_side import BesideUpstream
from tokcert_generator.compare.upstream import Upstream
from tokcert_generator.converted.copy import Copy
from tokcert_generator.own_model.model import OwnModel
from tokcert_generator.recording.derive import gather


@dataclass(frozen=True)
class Request:
    corpus: Corpus | None = None
    fuzz: int = 0
    seed: int = 0
    level: str = "core"
    format: str | None = None


class DocumentChecks(Checks):
    """Close it, to end the processes that it examines documents with."""

    def __init__(
        self, own: OwnModel, request: Request, subject: Subject, copy: Copy | None
    ) -> None:
        suite = LiveSuite(own, copy)
        self._models = {suite.format_sent(model): model for model in suite.models.values()}
        if request.format and request.format not in self._models:
            shipped = ", ".join(self._models)
            raise InputError(f"--format {request.format}: the model has {shipped}. Give one.")
        if request.format:
            self._models = {request.format: self._models[request.format]}
        # A model that the user named must load.
        named = [model.profile for model in self._models.values() if request.format]
        super().__init__(suite, Selection(request.level, "none", named))
        self._own, self._request, self._subject, self._copy = own, request, subject, copy
        self._documents: dict[tuple[str, str], Documents] = {}
        self._sessions = ExitStack()

    def close(self) -> None:
        self._sessions.close()

    def plan(self) -> Callable[[Implementation, Session], Tasks]:
        return self._plan

    def _plan(self, adapter: Implementation, session: Session) -> Tasks:
        models = [model for name, model in self._models.items() if name in adapter.formats]
        corpus = self._request.corpus
        if len(models) > 1 and corpus and not corpus.path.is_file():
            names = " or ".join(self._models)
            raise InputError(f"A pipe can be read only once. Give --format {names}.")
        loading = [model for model in models if self._loads(model, adapter, session)]
        return TaskStream(self._tasks(loading, adapter), self._review)

    def _loads(self, model: Model, adapter: Implementation, session: Session) -> bool:
        try:
            session.load(self.suite.load_request(model, adapter.features))
        except (AdapterError, RunStopped):
            return False
        return True

    def _tasks(self, loading: list[Model], adapter: Implementation) -> Generator[Task, None, None]:
        for name, model in self._models.items():
            slot = Slot(CORPUS if self._request.corpus else FUZZ, model.key, model.profile, "")
            if name not in adapter.formats:
                yield Task(model, [], {(slot, Reason.UNDECLARED_FORMAT): 1})
            elif model in loading:
                yield from self._tasks_on(model, adapter)
            else:
                # One check stands for the documents, which it would be idle to read.
                group = Group(slot.case, model.key, inputs=[Record("", answer={"ids": []})])
                yield Task(model, [Batch(slot, group, "ids", (), [0])])

    def _tasks_on(self, model: Model, adapter: Implementation) -> Iterator[Task]:
        suite, conversion = self.suite, self._copy.conversion if self._copy else None
        upstream = Upstream(model, self._own, conversion)
        session = self._sessions.enter_context(closing(self._subject.new_session()))
        side = BesideUpstream(suite, model, adapter, session, upstream=upstream)
        has_askable = False
        for case, source, texts in self._sources(upstream):
            slot = Slot(case, model.key, model.profile, "")
            counter = DocumentCounter(Examiner(side, longest_asked_again=math.inf), slot)
            documents = Documents(source, model, upstream, counter, self._request.level)
            self._documents[case, model.key] = documents
            yield from documents.tasks(texts)
            if case == CORPUS and self._request.corpus:
                bad_lines = self._request.corpus.bad_lines
                yield Task(model, [], {(documents.slot, Reason.BAD_LINE): bad_lines})
            has_askable |= documents.has_askable
        if has_askable:
            yield special_tokens_task(model, upstream.loaded, conversion)

    def _sources(
        self, upstream: Upstream
    ) -> Iterator[tuple[str, DocumentSource, Iterator[Document]]]:
        request = self._request
        if request.corpus:
            yield CORPUS, {"corpus": request.corpus.path.name}, request.corpus.documents()
        if request.fuzz:
            yield FUZZ, {"fuzz": request.fuzz, "seed": request.seed}, self._fuzzed(upstream)

    def _fuzzed(self, upstream: Upstream) -> Iterator[Document]:
        random, count = Random(self._request.seed), self._request.fuzz
        material = gather(upstream.loaded, upstream.vocabulary, WORDS, random)
        texts = fuzzed_texts(material, self.suite.characters.edges, random)
        with progress("Fuzzing", count) as advance:
            for number in range(1, count + 1):
                yield number, next(texts)
                advance(1)

    def _review(self, task: Task, results: Results) -> None:
        slot = task.batches[0].slot if task.batches else None
        if documents := slot and self._documents.get((slot.case, slot.model)):
            documents.review(task, results)

    def diagnose(self, run: Run) -> Account:
        rerun = command_line(["tokcert", "compare", *self._subject.arguments])
        findings, core_only, notes = [], list[CoreOnly](), set[str]()
        for documents in self._documents.values():
            for finding, is_accepted in findings_of(documents.counter, self._own, run):
                if not (is_accepted and self._request.level == "core"):
                    findings.append(finding)
                elif example := finding["example"]:
                    rule = finding["rules"][0]
                    core_only.append({"rule": rule, "count": finding["count"], "example": example})
            if refusal := documents.counter.examiner.side.reference.refusal:
                notes.add(
                    f"The reference does not reproduce this model ({refusal}), so core accepts "
                    "ties, but no other Unicode tables and no fix of an upstream bug."
                )
        # What is left are the models that do not load, and the special tokens.
        findings += (finding_of(cause, run) for cause in self.causes(run))
        account = self.about_copy([{**one, "rerun": rerun} for one in findings])
        corpus = self._request.corpus
        account.core_only += core_only
        account.notes += sorted(notes)
        account.extras["comparisons"] = [one.comparison(run) for one in self._documents.values()]
        account.extras["bad_lines"] = corpus.bad_lines if corpus else 0
        return account

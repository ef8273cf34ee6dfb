"""One source of documents on one model: its tasks, and the second look at what differs."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tokcert.diagnosis.questions import Observation
from tokcert.judging.outcomes import Reason, Tally, count_answered, summarize
from tokcert.judging.plan import Batch, Slot, Task
from tokcert.judging.results import Difference, Results
from tokcert.judging.run import Run
from tokcert.reports.types import Comparison, DocumentSource
from tokcert.suite.groups import Group
from tokcert.suite.model import Model
from tokcert.suite.records import Record
from tokcert_generator.compare.corpus import Document
from tokcert_generator.compare.counting import DocumentCounter
from tokcert_generator.compare.upstream import Upstream

_BATCH_DOCUMENTS = 512
_BATCH_CHARACTERS = 64_000


@dataclass
class Documents:
    source: DocumentSource
    model: Model
    upstream: Upstream
    counter: DocumentCounter
    level: str
    has_askable: bool = False
    _numbers: dict[int, list[int]] = field(default_factory=dict)
    """Of the documents in each group that is under way, by the group's `id`."""
    _shortest_too_long: Difference | None = None

    @property
    def slot(self) -> Slot:
        return self.counter.slot

    def tasks(self, documents: Iterable[Document]) -> Iterator[Task]:
        digest, features = hashlib.sha256(), set(self.counter.examiner.side.implementation.features)
        for part in _parts(documents):
            texts = [text for _, text in part]
            digest.update("\0".join(texts).encode())
            self.source["sha256"] = digest.hexdigest()
            records = self.upstream.records(texts)
            group = Group(
                self.slot.case, self.model.key, inputs=[one or Record() for one in records]
            )
            if any(records):
                self._numbers[id(group)] = [number for number, _ in part]
            alike = defaultdict(list)
            for at, record in enumerate(records):
                if record:
                    alike[tuple(record.needs)].append(at)
            self.has_askable |= any(set(needs) <= features for needs in alike)
            batches = [
                Batch(self.slot._replace(feature="".join(needs)), group, "ids", needs, indexes)
                for needs, indexes in alike.items()
            ]
            unaskable = sum(record is None for record in records)
            yield Task(self.model, batches, {(self.slot, Reason.NOT_COMPARABLE): unaskable})

    def review(self, task: Task, results: Results) -> None:
        """Keeps the causes of the documents that differ, and lets the documents go."""
        group, upstream = task.batches[0].group, self.upstream
        numbers, failures = self._numbers.pop(id(group)), results.failures
        unanswered = {failure.index for failure in results.too_long}
        asked = (one for one in task.batches if count_answered(results.counts[one.slot]))
        answered = [at for batch in asked for at in batch.indexes if at not in unanswered]
        self._fold_long_texts(results)
        if any(failure.aspect == "load" for failure in failures):
            return
        results.failures = []
        self.counter.counts["tokens"] += sum(len(group.inputs[at].token_ids) for at in answered)
        differing = {}
        for failure in sorted(map(Difference.whole, failures), key=lambda failure: failure.index):
            if not failure.error and (
                name := upstream.variant_giving(failure.text, failure.actual)
            ):
                results.variants[name] += 1
                results.counts[failure.batch.slot].update(failed=-1, passed=1)
            else:
                differing[numbers[failure.index]] = failure
        seen = [(number, Observation.of(one)) for number, one in differing.items()]
        accepted: set[int] = set()
        try:
            self.counter.examine(seen, accepted, sum(len(one.text) for one in group.inputs))
        finally:
            for number in accepted if self.level == "core" else ():
                results.counts[differing[number].batch.slot].update(failed=-1, passed=1)

    def _fold_long_texts(self, results: Results) -> None:
        """One that is longer in every way than another can change no limit, and is let go."""
        kept = []
        for failure in results.too_long:
            first = self._shortest_too_long
            is_alike = first and first.batch.slot == failure.batch.slot
            if first and is_alike and failure.length.or_longer(first.length) == failure.length:
                first.count += 1
            else:
                kept.append(failure)
                if not first or failure.length < first.length:
                    self._shortest_too_long = failure
        results.too_long = kept

    def comparison(self, run: Run) -> Comparison:
        tally = run.counts_by(lambda slot: (slot.case, slot.model))[self.slot.case, self.model.key]
        asked = Counter(documents=count_answered(tally), skipped=summarize(tally)["unsupported"])
        return comparison_of(self.model, self.source, self.counter.counts + asked, tally)


def comparison_of(
    model: Model, source: DocumentSource, counts: Counter[str], tally: Tally
) -> Comparison:
    return Comparison(
        model=model.name,
        format=model.format,
        source=source,
        failed=bool(tally["failed"]),
        documents=counts["documents"],
        tokens=counts["tokens"],
        differing_documents=counts["differing_documents"],
        differing_tokens=counts["differing_tokens"],
        exact_only_documents=counts["exact_only_documents"],
        exact_only_tokens=counts["exact_only_tokens"],
        skipped=counts["skipped"],
        not_run=summarize(tally)["not_run"] - tally[Reason.BAD_LINE],
    )


def _parts(documents: Iterable[Document]) -> Iterator[list[Document]]:
    part: list[Document] = []
    size = 0
    for document in documents:
        part.append(document)
        size += len(document[1])
        if len(part) >= _BATCH_DOCUMENTS or size >= _BATCH_CHARACTERS:
            yield part
            part, size = [], 0
    if part:
        yield part

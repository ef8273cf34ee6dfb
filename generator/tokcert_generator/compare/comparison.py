"""One stream of documents through the adapter and upstream, on one model."""

import queue
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial

from tokcert.console.errors import InputError
from tokcert.engines.http import ServerUnavailable
from tokcert.protocol.launching import python_command
from tokcert.protocol.process import Connection, Process
from tokcert.protocol.replies import AdapterError, Implementation
from tokcert.protocol.session import MAX_HANGS, MAX_RESTARTS, Limits, RunStopped, Session
from tokcert.suite.characters import Characters
from tokcert_generator.authorities.authority import authority_of
from tokcert_generator.compare.causes import CauseFinder
from tokcert_generator.compare.compared_model import ComparedModel
from tokcert_generator.compare.corpus import Document
from tokcert_generator.compare.live_faults import LiveFaults
from tokcert_generator.compare.permitted_variants import PermittedVariants
from tokcert_generator.compare.side_by_side import NotAsked, Observation, SideBySide
from tokcert_generator.compare.tally import Tally

_BATCH_DOCUMENTS = 512
_BATCH_CHARACTERS = 64_000
# The user's timeouts are about the adapter.
_UPSTREAM_SECONDS = 600


@dataclass
class Comparison:
    connect: Callable[[], Connection]
    implementation: Implementation
    limits: Limits
    compared: ComparedModel
    variants: PermittedVariants
    characters: Characters
    jobs: int
    _pairs: list[SideBySide] = field(default_factory=list)

    def run(self, documents: Iterable[Document]) -> Tally:
        """Raises AdapterError if the adapter does not load the model."""
        tally = Tally()
        pool = ThreadPoolExecutor(self.jobs)
        try:
            self._compare(documents, tally, pool)
        except KeyboardInterrupt:
            tally.is_interrupted = True
        except RunStopped as stopped:
            tally.notes.append(str(stopped))
            tally.is_cut_short = not isinstance(stopped, ServerUnavailable)
        finally:
            for pair in self._pairs:
                pair.limits.halt.set()
                pair.close()
            pool.shutdown(cancel_futures=True)
        return tally

    def _compare(
        self, documents: Iterable[Document], tally: Tally, pool: ThreadPoolExecutor
    ) -> None:
        idle: queue.SimpleQueue[SideBySide] = queue.SimpleQueue()
        for pair in pool.map(self._load, [self._pair() for _ in range(self.jobs)]):
            idle.put(pair)
        finder = None
        restarts = hangs = 0
        # Batches are cut and examined in the stream's order, whichever process answered them.
        for batch, observations in _in_order(
            _batches(documents), partial(_observe, idle), pool, self.jobs
        ):
            differing = _count(batch, observations, tally)
            if differing:
                finder = finder or self._cause_finder(tally)
            if finder:
                finder.examine(differing, sum(len(text) for _, text in batch))
            kinds = [seen.error.kind for seen in observations if seen.error]
            restarts, hangs = restarts + kinds.count("crash"), hangs + kinds.count("timeout")
            if restarts > MAX_RESTARTS or hangs >= MAX_HANGS or tally.counts["not_run"]:
                raise RunStopped(
                    "The comparison stopped early: the adapter crashed or hung too often."
                )

    def _cause_finder(self, tally: Tally) -> CauseFinder:
        """With processes of its own, so that what it sees does not depend on `jobs`."""
        try:
            pair = self._load(self._pair())
        except AdapterError as error:
            tally.counts["differing_documents"] += 1
            raise RunStopped(f"The adapter did not start again ({error}).") from None
        faults = LiveFaults(pair, self.compared)
        return CauseFinder(pair, self.compared, self.characters, faults, tally)

    @property
    def _has_added_tokens(self) -> bool:
        return "added_tokens" in self.implementation.features

    def _pair(self) -> SideBySide:
        limits = Limits(self.limits.timeout, self.limits.load_timeout)
        patient = replace(limits, timeout=_UPSTREAM_SECONDS, load_timeout=_UPSTREAM_SECONDS)
        authority = authority_of(self.compared.model.format)
        authority.require()
        upstream = partial(Process, python_command(authority.adapter))
        sessions = Session(self.connect, limits), Session(upstream, patient)
        is_permitted = self.variants.permit
        self._pairs.append(SideBySide(*sessions, limits, self._not_asked(), is_permitted))
        return self._pairs[-1]

    def _load(self, pair: SideBySide) -> SideBySide:
        model = self.compared.model
        request = model.load_request(self.compared.folder, added_tokens=self._has_added_tokens)
        copy = self.compared.copy
        pair.adapter.load(copy.load_request(self.implementation.features) if copy else request)
        try:
            pair.upstream.load(request)
        except AdapterError as error:
            raise InputError(f"{model.key}: upstream cannot load it ({error}).") from None
        return pair

    def _not_asked(self) -> NotAsked:
        added = [] if self._has_added_tokens else self.compared.vocabulary.added
        spellings = [re.escape(one["content"]) for one in added if one["content"]]
        copy = self.compared.copy
        if copy:
            spellings += map(re.escape, copy.conversion.unaskable_spellings)
            spellings += [] if copy.conversion.takes_empty_text else [r"\A\Z"]
        # Where they are an option, upstream is loaded without them too.
        in_file = [] if "added_tokens" in self.compared.model.options else added
        return NotAsked(
            re.compile("|".join(spellings)) if spellings else None,
            frozenset(one["id"] for one in in_file if one["normalized"]),
            may_decline=bool(copy and copy.server),
        )


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += len(document[1])
        if len(batch) >= _BATCH_DOCUMENTS or size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _observe(idle: queue.SimpleQueue[SideBySide], batch: list[Document]) -> list[Observation]:
    pair = idle.get()
    try:
        return pair.observe([text for _, text in batch])
    finally:
        idle.put(pair)


def _in_order(
    batches: Iterable[list[Document]],
    observe: Callable[[list[Document]], list[Observation]],
    pool: ThreadPoolExecutor,
    jobs: int,
) -> Iterator[tuple[list[Document], list[Observation]]]:
    """Unlike `pool.map`, this reads only a little ahead."""
    window: deque[tuple[list[Document], Future[list[Observation]]]] = deque()
    for batch in batches:
        window.append((batch, pool.submit(observe, batch)))
        if len(window) > 2 * jobs:
            oldest, future = window.popleft()
            yield oldest, future.result()
    yield from ((batch, future.result()) for batch, future in window)


def _count(
    batch: Sequence[Document], observations: Sequence[Observation], tally: Tally
) -> list[tuple[int, Observation]]:
    """Counts the batch, and returns what differs."""
    counts, differing = tally.counts, []
    for (number, _), seen in zip(batch, observations, strict=True):
        if seen.expected is None:
            counts["skipped"] += 1
        elif not seen.was_run:
            counts["not_run"] += 1
        else:
            counts["documents"] += 1
            counts["tokens"] += len(seen.expected)
            if seen.differs:
                differing.append((number, seen))
    return differing

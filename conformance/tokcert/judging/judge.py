"""Holding an adapter's answers against the oracle's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import compress
from operator import ne
from typing import Any

from tokcert.judging.offsets import in_unit
from tokcert.judging.plan import Batch
from tokcert.judging.results import Difference, Results, Series, fingerprint
from tokcert.judging.ties import TIES, is_tie
from tokcert.protocol.replies import AdapterError
from tokcert.protocol.session import Answers
from tokcert.suite.groups import Record
from tokcert.suite.model import Model
from tokcert.suite.suite import Suite, SweepAnswers

UNIGRAM = "Unigram"


@dataclass
class Judge:
    suite: Suite
    model: Model
    level: str
    offset_unit: str
    results: Results

    def judge_case(self, batch: Batch, answers: Answers) -> None:
        for at, index in enumerate(batch.indexes[: len(answers)]):
            answer = {key: column[at] for key, column in answers.columns.items()}
            if batch.aspect == "decoded":
                answer = {"decoded": answer["texts"]}
            record = batch.group.inputs[index]
            if at in answers.errors:
                self._no_answer(batch, index, record.get(batch.aspect), answers.errors[at])
            else:
                self._judge_answer(batch, index, record, answer)

    def judge_sweep(
        self, batch: Batch, answers: Answers, expected: list[Any], known: SweepAnswers
    ) -> None:
        """Written for speed: a full sweep comes through here thirty million times."""
        actual, points = answers.columns["ids"], batch.indexes[: len(answers)]
        wrong: Iterable[int] = ()
        if actual != expected or answers.errors:
            wrong = sorted(
                {*compress(range(len(points)), map(ne, actual, expected))}.union(answers.errors)
            )
        edges = batch.edges_within or frozenset()
        wrong = [at for at in wrong if points[at] not in edges] if edges else list(wrong)
        judged = len(points) - len(edges.intersection(points) if edges else ())
        self.results.counts[batch.slot]["passed"] += judged - len(wrong)
        if batch.edges_within is None:
            differing = {points[at] for at in wrong}
            self._exact(batch, (point for point in points if point not in differing))
        for at, error in answers.errors.items():
            if points[at] not in edges:
                self._no_answer(batch, points[at], expected[at], error)
        if answers.errors:
            wrong = [at for at in wrong if at not in answers.errors]
        if wrong and self.level == "core":
            wrong = self._not_accepted(batch, wrong, expected, actual, known)
        keep = _Pool().keep
        for first, count in _stretches(wrong, is_merged=batch.edges_within is not None):
            kept = keep(expected[first]), keep(actual[first])
            failure = Difference(batch, "ids", points[first], *kept)
            if batch.edges_within is not None:
                failure.count = count
                failure.stretch_fingerprint = fingerprint(actual[first : first + count])
            self.results.fail(failure)

    def _not_accepted(
        self,
        batch: Batch,
        wrong: list[int],
        expected: list[Any],
        actual: list[Any],
        known: SweepAnswers,
    ) -> list[int]:
        points = batch.indexes
        layers = [(name, runs.among(points)) for name, runs in known.core]
        if UNIGRAM in self.model.components:
            # Most code points are unknown, so the same two answers recur.
            is_tie_once = cache(partial(is_tie, vocabulary=self.suite.vocabulary(self.model)))
            ties = {
                points[at]: actual[at]
                for at in wrong
                if is_tie_once(tuple(expected[at]), tuple(actual[at]))
            }
            layers.append((TIES, ties))
        for name, accepted in (layer for layer in layers if layer[1]):
            if hits := [at for at in wrong if accepted.get(points[at]) == actual[at]]:
                at = hits[0]
                example = Difference(batch, "ids", points[at], expected[at], actual[at])
                self._accept(name, example, len(hits))
                wrong = sorted(set(wrong).difference(hits))
        return wrong

    def _judge_answer(self, batch: Batch, index: int, record: Record, answer: Record) -> None:
        counts = self.results.counts[batch.slot]
        if self._agrees(record, record, answer):
            counts["passed"] += 1
            self._exact(batch, [index])
            return
        for variant in record.get("variants", ()):
            if self._agrees(variant, record, answer):
                counts["passed"] += 1
                self.results.variants[variant["name"]] += 1
                return
        if batch.aspect == "refusal":
            self.results.fail(Difference(batch, "refusal", index, None, answer["ids"]))
            return
        aspect = "ids" if answer.get("ids", record["ids"]) != record["ids"] else batch.aspect
        expected = self._expected(record, record, aspect)
        difference = Difference(batch, aspect, index, expected, answer[aspect])
        if self.level == "core" and (reason := self._core_reason(record, answer)):
            self._accept(reason, difference, 1)
        else:
            self.results.fail(difference)

    def _core_reason(self, record: Record, answer: Record) -> str | None:
        for accepted in record.get("core", ()):
            if self._agrees(accepted, record, answer):
                return str(accepted["name"])
        if "ids" not in answer or UNIGRAM not in self.model.components:
            return None
        # An answer may take a liberty and break a tie the other way too.
        vocabulary = self.suite.vocabulary(self.model)
        for right in (record, *record.get("core", ())):
            if answer["ids"] != right["ids"] and is_tie(right["ids"], answer["ids"], vocabulary):
                return TIES
        return None

    def _agrees(self, right: Record, record: Record, answer: Record) -> bool:
        return all(self._expected(right, record, key) == answer[key] for key in answer)

    def _expected(self, right: Record, record: Record, key: str) -> Any:
        if key == "offsets":
            return in_unit(right[key], record, self.offset_unit)
        return right.get(key)

    def _accept(self, reason: str, example: Difference, count: int) -> None:
        self.results.counts[example.batch.slot]["passed"] += count
        self.results.core_only[reason] += count
        self.results.offer_example(reason, example)

    def _exact(self, batch: Batch, indexes: Iterable[int]) -> None:
        self.results.exact[Series.of(batch)] += indexes

    def _no_answer(self, batch: Batch, index: int, expected: Any, error: AdapterError) -> None:
        if error.kind == "unsupported" and batch.needs:
            self.results.counts[batch.slot]["declined"] += 1
        else:
            self.results.fail(Difference(batch, batch.aspect, index, expected, None, error))

    def fail_to_load(self, batch: Batch, error: AdapterError) -> None:
        expected = batch.group.inputs[batch.indexes[0]].get("ids") if batch.group.inputs else None
        self.results.fail(
            Difference(batch, "load", batch.indexes[0], expected, None, error, len(batch))
        )

    def judge_refusal(self, batch: Batch, variant: str | None) -> None:
        """The adapter refused a model that it must or may refuse."""
        self.results.counts[batch.slot]["passed"] += len(batch)
        if variant:
            self.results.variants[variant] += len(batch)
        else:
            self._exact(batch, batch.indexes)


class _Pool:
    """A bad port fails 150,000 swept checks, whose answers can share equal lists and ids."""

    def __init__(self) -> None:
        self._lists: dict[tuple[int, ...], list[int]] = {}
        self._ids: dict[int, int] = {}

    def keep(self, ids: list[int]) -> list[int]:
        shared = tuple(map(self._ids.setdefault, ids, ids))
        return self._lists.setdefault(shared, list(shared))


def _stretches(positions: Sequence[int], *, is_merged: bool) -> list[tuple[int, int]]:
    """`(first, count)` for each run of neighbours, or for each position by itself."""
    if is_merged and positions and positions[-1] - positions[0] == len(positions) - 1:
        return [(positions[0], len(positions))]
    stretches: list[tuple[int, int]] = []
    for position in positions:
        if is_merged and stretches and sum(stretches[-1]) == position:
            stretches[-1] = (stretches[-1][0], stretches[-1][1] + 1)
        else:
            stretches.append((position, 1))
    return stretches

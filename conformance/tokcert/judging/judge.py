"""Holding an adapter's answers against the oracle's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from operator import ne
from typing import Any

from tokcert.judging import samples
from tokcert.judging.acceptance import accepted_because, agrees, first_wrong_output
from tokcert.judging.lengths import Length
from tokcert.judging.plan import Batch
from tokcert.judging.results import Difference, Results
from tokcert.judging.ties import TieTest, tie_test
from tokcert.protocol.batches import Answers
from tokcert.protocol.offsets import Texts
from tokcert.protocol.operations import ENCODE, Answer, output_named
from tokcert.protocol.replies import AdapterError
from tokcert.suite.groups import Kind
from tokcert.suite.model import Model
from tokcert.suite.records import Alternative, Record
from tokcert.suite.suite import Suite, SweepAnswers
from tokcert.suite.sweeps import fill


@dataclass
class Judge:
    suite: Suite
    model: Model
    level: str
    offset_unit: str
    results: Results
    pins_failures: bool = False
    """Known failures need a fingerprint of every failure."""

    def judge_case(self, batch: Batch, records: Sequence[Record], answers: Answers) -> None:
        if "offsets" in answers.columns and self.offset_unit != "scalar":
            records = list(map(self._in_unit, records))
        if batch.group.operation is ENCODE:
            texts = [records[at].input for at in range(len(answers)) if at not in answers.errors]
            self._note_answered(texts, filter(None, answers.columns["ids"]))
        inexact, earlier = _inexact(records, answers), len(self.results.failures)
        self.results.counts[batch.slot]["passed"] += len(answers) - len(inexact)
        judged = (at for at in inexact if at not in answers.errors)
        wrong = [at for at in judged if not self._passes(batch, at, records[at], answers.row(at))]

        def difference(at: int) -> Difference:
            return _difference(batch, at, records[at], answers.row(at))

        for failure in samples.of_case(batch, wrong, difference, self.pins_failures):
            self.results.fail(failure)
        for at, error in sorted(answers.errors.items()):
            self._judge_error(batch, batch.indexes[at], records[at], error)
        samples.keep_the_shortest(self.results.failures[earlier:], self.suite, self.pins_failures)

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
        # The last code point makes the longest text.
        last = next((at for at in reversed(range(len(points))) if at not in answers.errors), None)
        if last is not None:
            self._note_answered(fill(batch.group.context, [points[last]]), [actual[last]])
        edges = batch.edges_within or frozenset()
        wrong = [at for at in wrong if points[at] not in edges] if edges else list(wrong)
        judged = len(points) - len(edges.intersection(points) if edges else ())
        self.results.counts[batch.slot]["passed"] += judged - len(wrong)
        for at, error in answers.errors.items():
            if points[at] not in edges:
                self._no_answer(batch, points[at], expected[at], error)
        if answers.errors:
            wrong = [at for at in wrong if at not in answers.errors]
        if wrong and self.level == "core":
            wrong = self._not_accepted(batch, wrong, expected, actual, known)
        for failure in samples.of_sweep(
            batch, wrong, expected, actual, self.suite, self.pins_failures
        ):
            self.results.fail(failure)

    def _not_accepted(
        self,
        batch: Batch,
        wrong: list[int],
        expected: list[Any],
        actual: list[Any],
        known: SweepAnswers,
    ) -> list[int]:
        points, is_tie = batch.indexes, self._is_tie
        layers = [(rule, found) for rule, runs in known.core if (found := runs.among(points))]
        # Unassigned code points come in long runs with the same answers, which are weighed once.
        last_answers, rule = None, None
        accepted: dict[str, list[int]] = {}
        failed: list[int] = []
        for at in wrong:
            others = [layer.get(points[at]) for _, layer in layers]
            if (expected[at], actual[at], others) != last_answers:
                last_answers = expected[at], actual[at], others
                alternatives = (
                    Alternative(name, {"ids": ids})
                    for (name, _), ids in zip(layers, others, strict=True)
                    if ids is not None
                )
                upstream, answer = {"ids": expected[at]}, {"ids": actual[at]}
                (text,) = fill(batch.group.context, [points[at]])
                rule = accepted_because(text, upstream, answer, alternatives, is_tie)
            (accepted.setdefault(rule, []) if rule else failed).append(at)
        for rule, positions in accepted.items():
            at = positions[0]
            example = Difference(batch, "ids", points[at], expected[at], actual[at])
            self._accept(rule, example, len(positions))
        return failed

    def _judge_error(self, batch: Batch, index: int, record: Record, error: AdapterError) -> None:
        expected = record.answer.get(batch.aspect)
        excuses = [rule for rule, answer in record.core if not answer and self.level == "core"]
        if error.kind == "error" and record.is_refused:
            self.results.counts[batch.slot]["passed"] += 1
        elif error.kind == "error" and excuses:
            self._accept(
                excuses[0], Difference(batch, batch.aspect, index, expected, None, error), 1
            )
        else:
            self._no_answer(batch, index, expected, error, record)

    def _passes(self, batch: Batch, at: int, record: Record, actual: Answer) -> bool:
        """Counts it if so."""
        if agrees(record.answer, actual):
            self.results.counts[batch.slot]["passed"] += 1
            return True
        for name, variant in record.variants:
            if agrees(variant, actual):
                self.results.counts[batch.slot]["passed"] += 1
                self.results.variants[name] += 1
                return True
        if self.level != "core" or batch.group.kind is Kind.REFUSAL:
            return False
        text = f"{record.text} {record.pair or ''}"
        if rule := accepted_because(text, record.answer, actual, record.core, self._is_tie):
            self._accept(rule, _difference(batch, at, record, actual), 1)
        return rule is not None

    @cached_property
    def _is_tie(self) -> TieTest | None:
        suite, model = self.suite, self.model
        return tie_test(model, lambda: suite.vocabulary(model))

    def _in_unit(self, record: Record) -> Record:
        texts, unit = Texts(record.text, record.pair, record.in_pair), self.offset_unit

        def counted(answer: Answer) -> Answer:
            return {key: output_named(key).in_unit(answer[key], texts, unit) for key in answer}

        variants, core = (
            [Alternative(name, counted(answer)) for name, answer in alternatives]
            for alternatives in (record.variants, record.core)
        )
        return replace(record, answer=counted(record.answer), variants=variants, core=core)

    def _accept(self, rule: str, example: Difference, count: int) -> None:
        self.results.counts[example.batch.slot]["passed"] += count
        self.results.core_only[rule] += count
        self.results.offer_example(rule, example)

    def _no_answer(
        self,
        batch: Batch,
        index: int,
        expected: Any,
        error: AdapterError,
        record: Record | None = None,
    ) -> None:
        failure = Difference(batch, batch.aspect, index, expected, None, error, held_record=record)
        if error.stated_sizes is not None and failure.record.text:
            self.results.too_long.append(failure)
        else:
            self.results.count_unanswered(failure)

    def _note_answered(self, texts: Sequence[str], ids: Iterable[Sequence[int]]) -> None:
        longest = self.results.longest_answered
        longest[self.model.key] = Length.longest(texts, ids).or_longer(longest[self.model.key])

    def fail_to_load(self, batch: Batch, error: AdapterError) -> None:
        first, inputs = batch.indexes[0], batch.group.inputs
        has_ids = inputs and batch.group.kind is not Kind.REFUSAL
        expected = inputs[first].token_ids if has_ids else None
        self.results.fail(Difference(batch, "load", first, expected, None, error, len(batch)))

    def judge_refusal(self, batch: Batch, variant: str | None) -> None:
        """The adapter refused a model that it must or may refuse."""
        self.results.counts[batch.slot]["passed"] += len(batch)
        if variant:
            self.results.variants[variant] += len(batch)


def _inexact(records: Sequence[Record], answers: Answers) -> list[int]:
    """The rows that need a closer look. Millions of bulk inputs come through here."""
    found = set(answers.errors)
    for name, column in answers.columns.items():
        expected = [record.answer.get(name) for record in records]
        if column != expected:
            found.update(compress(range(len(column)), map(ne, column, expected)))
    return sorted(found)


def _difference(batch: Batch, at: int, record: Record, actual: Answer) -> Difference:
    if batch.group.kind is Kind.REFUSAL:
        return Difference(batch, "refusal", batch.indexes[at], None, actual["ids"])
    # Where the ids are wrong already, they are what to show.
    aspect = first_wrong_output(record.answer, actual)
    assert aspect
    values = output_named(aspect).contrast(record.answer.get(aspect), actual[aspect])
    return Difference(batch, aspect, batch.indexes[at], *values, held_record=record)

"""Holding an adapter's answers against the oracle's."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import compress
from operator import ne
from typing import Any

from tokcert.judging.acceptance import accepted_because, agrees, first_wrong_output
from tokcert.judging.lengths import Length
from tokcert.judging.plan import Batch
from tokcert.judging.results import Difference, Results, fingerprint, swept_kind
from tokcert.judging.ties import TieTest, tie_test
from tokcert.protocol.batches import Answers
from tokcert.protocol.offsets import Texts
from tokcert.protocol.operations import ENCODE, Answer, output_named
from tokcert.protocol.replies import AdapterError
from tokcert.suite.groups import Group, Kind
from tokcert.suite.model import Model
from tokcert.suite.records import Alternative, Record
from tokcert.suite.suite import Suite, SweepAnswers
from tokcert.suite.sweeps import fill

_BULK_FAILURES_KEPT = 16
_BULK_SAMPLES = 2
_SHORT_ENOUGH_TO_HOLD = 256

Rows = list[list[int]]
Stretches = list[tuple[int, int]]


@dataclass
class Judge:
    suite: Suite
    model: Model
    level: str
    offset_unit: str
    results: Results
    keeps_every_failure: bool = False
    """As known failures need, to pin each."""

    def judge_case(self, batch: Batch, records: Sequence[Record], answers: Answers) -> None:
        answered = records[: len(answers)]
        if answers.errors:
            answered = [one for at, one in enumerate(answered) if at not in answers.errors]
        if batch.group.operation is ENCODE:
            texts = [record.input for record in answered]
            self._note_answered(texts, filter(None, answers.columns["ids"]))
        inexact, earlier = self._inexact(records, answers), len(self.results.failures)
        self.results.counts[batch.slot]["passed"] += len(answers) - len(inexact)
        wrong = [*self._wrong_among(inexact, batch, records, answers)]
        self._fail_rows(batch, wrong, records, answers)
        for at, error in sorted(answers.errors.items()):
            self._judge_error(batch, batch.indexes[at], records[at], error)
        self._keep_a_sample(self.results.failures[earlier:], batch.group)

    def _inexact(self, records: Sequence[Record], answers: Answers) -> Sequence[int]:
        """The rows that need a closer look. Millions of bulk inputs come through here."""
        rows, found = range(len(answers)), set(answers.errors)
        if "offsets" in answers.columns and self.offset_unit != "scalar":
            return rows
        for name, column in answers.columns.items():
            expected = [record.answer.get(name) for record in records]
            if column != expected:
                found.update(compress(rows, map(ne, column, expected)))
        return sorted(found)

    def _wrong_among(
        self, inexact: Iterable[int], batch: Batch, records: Sequence[Record], answers: Answers
    ) -> Iterator[int]:
        ids = answers.columns["ids"] if answers.columns.keys() == {"ids"} else None
        for at in (at for at in inexact if at not in answers.errors):
            is_plainly_wrong = ids is not None and not self._may_pass(records[at], ids[at])
            if is_plainly_wrong or not self._passes(batch, at, records[at], answers.row(at)):
                yield at

    def _may_pass(self, record: Record, other_ids: list[int]) -> bool:
        """For speed: most inputs have one right answer, and other ids need no second look."""
        if record.variants or record.core:
            return True
        is_tie = self._is_tie if self.level == "core" and "ids" in record.answer else None
        return is_tie is not None and is_tie(_text_of(record), record.answer["ids"], other_ids)

    def _fail_rows(
        self, batch: Batch, wrong: list[int], records: Sequence[Record], answers: Answers
    ) -> None:
        """In a bulk case the first few are kept, and the last of them stands for the rest."""

        def difference(at: int) -> Difference:
            return self._difference(batch, at, records[at], answers.row(at))

        kept = _BULK_FAILURES_KEPT if batch.group.is_bulk else len(wrong)
        failures, rest = list(map(difference, wrong[:kept])), wrong[kept:]
        if rest:
            last = failures[-1]
            if self.keeps_every_failure:
                folded = map(difference, wrong[kept - 1 :])
                last.kept_fingerprint = fingerprint([[one.text, one.actual] for one in folded])
            last.count, last.others = 1 + len(rest), array("i", (batch.indexes[at] for at in rest))
        for failure in failures:
            self.results.fail(failure)

    def _keep_a_sample(self, failures: list[Difference], group: Group) -> None:
        """The shortest few stay fit for diagnosis, and so does every error, which has no answer."""
        seen: Counter[tuple[str, bool]] = Counter()
        fetch = partial(self.suite.record, group)
        for failure in sorted(failures, key=lambda one: len(one.text)):
            kind = failure.aspect, failure.error is None
            seen[kind] += 1
            is_among_shortest = seen[kind] <= _BULK_SAMPLES or not group.is_bulk
            if not is_among_shortest or len(failure.text) > _SHORT_ENOUGH_TO_HOLD:
                is_sample = is_among_shortest or failure.error is not None
                failure.let_go(fetch, is_sample=is_sample, is_pinned=self.keeps_every_failure)
            elif not group.is_bulk:
                failure.kept_is_ascii, failure.held_record = failure.is_ascii, None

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
        self._fail_by_kind(batch, wrong, expected, actual)

    def _fail_by_kind(self, batch: Batch, wrong: list[int], expected: Rows, actual: Rows) -> None:
        """The first two of a kind are kept, and the second stands for the rest."""
        kinds, points = defaultdict(list), batch.indexes
        for first, count in _stretches(wrong, is_merged=batch.edges_within is not None):
            kind = swept_kind(self.suite.characters, points[first], expected[first], actual[first])
            kinds[first if self.keeps_every_failure else kind].append((first, count))
        for alike in kinds.values():
            for some in filter(None, (alike[:1], alike[1:])):
                first = some[0][0]
                failure = Difference(batch, "ids", points[first], expected[first], actual[first])
                failure.count = sum(count for _, count in some)
                failure.spans = array("i", (n for at, count in some for n in (points[at], count)))
                if self.keeps_every_failure and batch.edges_within is not None:
                    failure.kept_fingerprint = fingerprint(actual[first : first + failure.count])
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
        counts = self.results.counts
        upstream = self._in_unit(record.answer, record)
        if agrees(upstream, actual):
            counts[batch.slot]["passed"] += 1
            return True
        for name, variant in record.variants:
            if agrees(self._in_unit(variant, record), actual):
                counts[batch.slot]["passed"] += 1
                self.results.variants[name] += 1
                return True
        may_accept = self.level == "core" and batch.group.kind is not Kind.REFUSAL
        if may_accept and (rule := self._accepted_because(record, upstream, actual)):
            self._accept(rule, self._difference(batch, at, record, actual), 1)
            return True
        return False

    def _difference(self, batch: Batch, at: int, record: Record, actual: Answer) -> Difference:
        index, upstream = batch.indexes[at], self._in_unit(record.answer, record)
        if batch.group.kind is Kind.REFUSAL:
            return Difference(batch, "refusal", index, None, actual["ids"])
        # Where the ids are wrong already, they are what to show.
        aspect = first_wrong_output(upstream, actual)
        assert aspect
        values = output_named(aspect).contrast(upstream.get(aspect), actual[aspect])
        return Difference(batch, aspect, index, *values, held_record=record)

    def _accepted_because(self, record: Record, upstream: Answer, actual: Answer) -> str | None:
        alternatives = (Alternative(name, self._in_unit(one, record)) for name, one in record.core)
        return accepted_because(_text_of(record), upstream, actual, alternatives, self._is_tie)

    @cached_property
    def _is_tie(self) -> TieTest | None:
        suite, model = self.suite, self.model
        return tie_test(model, lambda: suite.vocabulary(model))

    def _in_unit(self, answer: Answer, record: Record) -> Answer:
        if self.offset_unit == "scalar":
            return answer
        texts = Texts(record.text, record.pair, record.in_pair)
        return {
            name: output_named(name).in_unit(value, texts, self.offset_unit)
            for name, value in answer.items()
        }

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


def _text_of(record: Record) -> str:
    return f"{record.text} {record.pair or ''}"


def _stretches(positions: Sequence[int], *, is_merged: bool) -> Stretches:
    """`(first, count)` for each run of neighbours, or for each position by itself."""
    if is_merged and positions and positions[-1] - positions[0] == len(positions) - 1:
        return [(positions[0], len(positions))]
    stretches: Stretches = []
    for position in positions:
        if is_merged and stretches and sum(stretches[-1]) == position:
            stretches[-1] = (stretches[-1][0], stretches[-1][1] + 1)
        else:
            stretches.append((position, 1))
    return stretches

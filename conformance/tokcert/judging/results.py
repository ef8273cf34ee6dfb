"""What a run found, check by check."""

import json
import marshal
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tokcert.console.text import quoted
from tokcert.judging.lengths import Length
from tokcert.judging.outcomes import Reason, Tally
from tokcert.judging.plan import Batch, Slot
from tokcert.protocol.operations import InputKind
from tokcert.protocol.replies import AdapterError, NotServed
from tokcert.protocol.shapes import all_of
from tokcert.suite.records import Record
from tokcert.suite.suite import Suite
from tokcert.suite.sweeps import fill

# Version 0 spells equal lists of integers and text alike on every Python, and is quick.
_STABLE_MARSHAL = 0


@dataclass(slots=True)
class Difference:
    """An answer that is not upstream's. In a full sweep or a bulk case it may stand for many."""

    batch: Batch
    aspect: str
    """The batch's, or `ids` when those are wrong already, or `load`."""
    index: int
    expected: Any
    actual: Any
    error: AdapterError | None = None
    count: int = 1
    kept_fingerprint: int | None = None
    """Of a stretch of answers, or of one that was let go. Only known failures need it."""
    held_record: Record | None = None
    """For a group that does not hold its inputs."""
    others: Sequence[int] = ()
    """In a bulk case, the indexes of the other failures that it stands for."""
    spans: Sequence[int] = ()
    """In a sweep, the first code point and the length of each stretch that it stands for."""
    stored_in: Suite | None = None
    """Of one that was let go, where its input can be read again."""
    packed_answers: bytes | None = None
    """Of one that was let go, if it is a sample."""
    kept_is_ascii: bool | None = None
    """Of an input that is no longer held."""

    @property
    def swept_stretches(self) -> Iterable[tuple[int, int]]:
        spans = self.spans or (self.index, self.count)
        return zip(spans[::2], spans[1::2], strict=True)

    def let_go(self, suite: Suite, *, is_sample: bool, pins_failures: bool) -> None:
        """Frees the input and the answers, which a bulk case has millions of."""
        self.packed_answers = zlib.compress(marshal.dumps(self.answers), 1) if is_sample else None
        self.kept_is_ascii, self.stored_in = self.is_ascii, suite
        self.kept_fingerprint = self.fingerprint if pins_failures else None
        self.expected = self.actual = self.held_record = None

    @property
    def is_sample(self) -> bool:
        """Its answers can be had, through `whole`."""
        return self.stored_in is None or self.packed_answers is not None

    @property
    def answers(self) -> tuple[Any, Any]:
        """The expected and the actual one, of a sample."""
        if not self.packed_answers:
            return self.expected, self.actual
        expected, actual = marshal.loads(zlib.decompress(self.packed_answers))
        return expected, actual

    def whole(self) -> "Difference":
        if not self.packed_answers:
            return self
        whole = replace(self, held_record=self.record, stored_in=None, packed_answers=None)
        whole.expected, whole.actual = self.answers
        return whole

    @property
    def is_ascii(self) -> bool:
        if self.kept_is_ascii is not None:
            return self.kept_is_ascii
        return (self.text + (self.record.pair or "")).isascii()

    @property
    def indexes(self) -> list[int]:
        return [self.index, *self.others]

    @property
    def is_swept(self) -> bool:
        return self.batch.group.is_sweep and self.aspect != "load"

    @property
    def record(self) -> Record:
        group = self.batch.group
        if group.is_sweep:
            return Record(fill(group.context, [self.index])[0])
        if self.stored_in:
            return self.stored_in.record(group, self.index)
        return self.held_record or (group.inputs[self.index] if group.inputs else Record())

    @property
    def text(self) -> str:
        """The input as text or, for decoding, the text that it should give."""
        record = self.held_record or self.record
        if isinstance(record.input, str):
            return record.input
        if self.batch.group.operation.input_kind is InputKind.JSON:
            return json.dumps(record.input, ensure_ascii=False)
        answer = record.answer[self.batch.group.operation.output.name]
        return "".join(answer) if isinstance(answer, str) or all_of(str, answer) else ""

    @property
    def length(self) -> Length:
        return Length.longest([self.record.text], [self.expected if self.aspect == "ids" else ()])

    @property
    def fingerprint(self) -> int:
        """Stands for the wrong answer. Messages vary, so any lack of an answer is 0."""
        if self.kept_fingerprint is not None:
            return self.kept_fingerprint
        return 0 if self.actual is None else fingerprint(self.actual)


def fingerprint(answer: Any) -> int:
    return zlib.crc32(marshal.dumps(answer, _STABLE_MARSHAL))


@dataclass
class Results:
    counts: defaultdict[Slot, Tally] = field(default_factory=lambda: defaultdict(Counter))
    failures: list[Difference] = field(default_factory=list)
    variants: Counter[str] = field(default_factory=Counter)
    core_only: Counter[str] = field(default_factory=Counter)
    """Checks that would fail at `exact`, by the reason that `core` accepts them."""
    core_examples: dict[str, Difference] = field(default_factory=dict)
    declined: dict[str, str] = field(default_factory=dict)
    """By model key, what the adapter said."""
    undeclared_features: set[str] = field(default_factory=set)
    """Those that a check needed."""
    said: dict[tuple[Reason, str], str] = field(default_factory=dict)
    """By reason and feature, the first words with which an input went unanswered."""
    longest_answered: defaultdict[str, Length] = field(default_factory=lambda: defaultdict(Length))
    """By model key."""
    too_long: list[Difference] = field(default_factory=list)
    """Declined for their length. They are counted once it is known what else was answered."""
    unreached_entries: dict[str, int] = field(default_factory=dict)
    """By model key."""
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """By case."""

    def fail(self, difference: Difference) -> None:
        self.counts[difference.batch.slot]["failed"] += difference.count
        self.failures.append(difference)

    def count_unanswered(self, failure: Difference) -> None:
        """An adapter may decline a feature, and a server's trouble is not its tokenizer's."""
        error, batch = failure.error, failure.batch
        assert error
        if error.kind in ("unsupported", "refused") and batch.needs:
            reason = Reason.DECLINED_FEATURE
        elif isinstance(error, NotServed):
            reason = Reason.REFUSED_TEXT if error.kind == "refused" else Reason.SERVER_ERROR
        else:
            return self.fail(failure)
        self.counts[batch.slot][reason] += failure.count
        example = "" if batch.needs else f", for {quoted(failure.text)}"
        self.said.setdefault((reason, batch.slot.feature), error.message + example)

    def offer_example(self, reason: str, example: Difference) -> None:
        """The shortest is kept."""
        kept = self.core_examples.get(reason, example)
        self.core_examples[reason] = min(kept, example, key=lambda one: len(one.text))

    def merge(self, later: "Results") -> None:
        for slot, counts in later.counts.items():
            self.counts[slot].update(counts)
        self.failures += later.failures
        self.variants.update(later.variants)
        self.core_only.update(later.core_only)
        for reason, example in later.core_examples.items():
            self.offer_example(reason, example)
        self.declined |= later.declined
        for key, words in later.said.items():
            self.said.setdefault(key, words)
        for model, length in later.longest_answered.items():
            self.longest_answered[model] = length.or_longer(self.longest_answered[model])
        self.undeclared_features |= later.undeclared_features
        self.too_long += later.too_long
        self.unreached_entries |= later.unreached_entries
        for case, seconds in later.seconds.items():
            self.seconds[case] += seconds

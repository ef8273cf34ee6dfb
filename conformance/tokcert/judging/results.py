"""What a run found, check by check."""

import marshal
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from tokcert.judging.plan import Batch, Slot
from tokcert.protocol.replies import AdapterError
from tokcert.protocol.shapes import all_of
from tokcert.suite.records import Record
from tokcert.suite.sweeps import fill

# Version 0 spells equal lists of integers and text alike on every Python, and is quick.
_STABLE_MARSHAL = 0


class Series(NamedTuple):
    """Checks that differ only in their input. With an index, it names one check."""

    model: str
    case: str
    context: str
    aspect: str

    @classmethod
    def of(cls, batch: Batch, aspect: str | None = None) -> "Series":
        group = batch.group
        return cls(group.model, group.case, group.context, aspect or batch.aspect)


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
    stretch_fingerprint: int | None = None
    bulk_record: Record | None = None
    """A bulk group does not hold its inputs."""
    others: Sequence[int] = ()
    """In a bulk case, the indexes of the other failures that it stands for."""

    @property
    def indexes(self) -> list[int]:
        return [self.index, *self.others]

    @property
    def series(self) -> Series:
        return Series.of(self.batch, self.aspect)

    @property
    def is_swept(self) -> bool:
        return self.batch.group.is_sweep and self.aspect != "load"

    @property
    def record(self) -> Record:
        group = self.batch.group
        if group.is_sweep:
            return Record(fill(group.context, [self.index])[0])
        return (self.bulk_record or Record()) if group.is_bulk else group.inputs[self.index]

    @property
    def text(self) -> str:
        """The input, or for decoding, the text that it should give."""
        record = self.record
        if record.ids is None:
            return record.text
        answer = record.answer[self.batch.group.operation.output.name]
        return "".join(answer) if isinstance(answer, str) or all_of(str, answer) else ""

    @property
    def fingerprint(self) -> int:
        """Stands for the wrong answer. Messages vary, so any lack of an answer is 0."""
        if self.stretch_fingerprint is not None:
            return self.stretch_fingerprint
        return 0 if self.actual is None else fingerprint(self.actual)


def fingerprint(answer: Any) -> int:
    return zlib.crc32(marshal.dumps(answer, _STABLE_MARSHAL))


@dataclass
class Results:
    counts: defaultdict[Slot, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """`passed`, `failed`, `declined` by the adapter, or `undeclared` and so never sent.

    `refused` counts those of the declined checks whose model did load.
    """
    failures: list[Difference] = field(default_factory=list)
    exact: defaultdict[Series, "array[int]"] = field(
        default_factory=lambda: defaultdict(partial(array, "i"))
    )
    """The indexes that gave upstream's very answer. A full sweep's blocks are not kept."""
    variants: Counter[str] = field(default_factory=Counter)
    core_only: Counter[str] = field(default_factory=Counter)
    """Checks that would fail at `exact`, by the reason that `core` accepts them."""
    core_examples: dict[str, Difference] = field(default_factory=dict)
    declined: dict[str, str] = field(default_factory=dict)
    """By model key, what the adapter said."""
    refused_features: dict[str, str] = field(default_factory=dict)
    """By feature, what the adapter said when it declined a request."""

    def fail(self, difference: Difference) -> None:
        self.counts[difference.batch.slot]["failed"] += difference.count
        self.failures.append(difference)

    def offer_example(self, reason: str, example: Difference) -> None:
        """The shortest is kept."""
        kept = self.core_examples.get(reason, example)
        self.core_examples[reason] = min(kept, example, key=lambda one: len(one.text))

    def merge(self, later: "Results") -> None:
        for slot, counts in later.counts.items():
            self.counts[slot].update(counts)
        for series, indexes in later.exact.items():
            self.exact[series] += indexes
        self.failures += later.failures
        self.variants.update(later.variants)
        self.core_only.update(later.core_only)
        for reason, example in later.core_examples.items():
            self.offer_example(reason, example)
        self.declined |= later.declined
        self.refused_features = later.refused_features | self.refused_features

"""Matching wrong answers against those that the catalogued faults gave."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tokcert.diagnosis.cause import Cause
from tokcert.judging.results import Difference, Results, Series
from tokcert.suite.suite import FAULTS, Suite

# A second bug changes some of a fault's answers, and now and then hides one. So neither is exact.
_LEAST_SAME_ANSWERS = 0.6
_MOST_PASSES = 0.05


class Trace(NamedTuple):
    """What a fault does to one series of checks."""

    series: Series
    spans: list[list[int]]
    """`[first, last]` indexes of the checks that it fails."""
    samples: list[list[int]]
    """`[index, fingerprint]` of a few of its wrong answers."""


@dataclass(frozen=True)
class KnownFault:
    id: str
    rule: str
    symptom: str
    traces: list[Trace]


def read_known_faults(suite: Suite) -> list[KnownFault]:
    def parse(document: Any) -> list[KnownFault]:
        series = [Series(*row) for row in document["series"]]
        return [
            KnownFault(
                fault["id"],
                fault["rule"],
                fault["symptom"],
                [Trace(series[index], spans, samples) for index, spans, samples in fault["traces"]],
            )
            for fault in document["faults"]
        ]

    return suite.read(FAULTS, "faults", parse) if FAULTS in suite.manifest["files"] else []


class _Failures:
    """Failures by series, in the order of their indexes."""

    def __init__(self, failures: Iterable[Difference]) -> None:
        self.rows: dict[Series, list[Difference]] = defaultdict(list)
        for failure in sorted(failures, key=lambda failure: failure.index):
            self.rows[failure.series].append(failure)
        self.indexes = {series: [f.index for f in row] for series, row in self.rows.items()}

    def within(self, series: Series, spans: Iterable[Sequence[int]]) -> Iterator[Difference]:
        for start, stop in _slices(self.indexes.get(series, []), spans):
            yield from self.rows[series][start:stop]


@dataclass
class _Evidence:
    traces: list[Trace] = field(default_factory=list)
    failed: int = 0
    passed: int = 0
    same_answers: int = 0
    other_answers: int = 0

    @property
    def likeness(self) -> float:
        return self.same_answers / max(1, self.same_answers + self.other_answers)

    @property
    def fits(self) -> bool:
        return self.likeness >= _LEAST_SAME_ANSWERS and self.passed <= _MOST_PASSES * self.failed


def match_known_faults(
    failures: list[Difference], results: Results, suite: Suite, faults: Sequence[KnownFault]
) -> tuple[list[Cause], list[Difference]]:
    """The faults that account for the most failures, one by one, and the failures left over."""
    causes = []
    passes = {series: sorted(set(indexes)) for series, indexes in results.exact.items()}
    while failures:
        left = _Failures(failures)
        weighed = [(fault, _weigh(fault, left, passes, suite)) for fault in faults]
        weighed = [(fault, evidence) for fault, evidence in weighed if evidence]
        if not weighed:
            break
        fault, evidence = max(weighed, key=lambda pair: _strength(*pair))
        traces = [trace for part in evidence for trace in part.traces]
        explained = [f for trace in traces for f in left.within(trace.series, trace.spans)]
        causes.append(Cause(fault.rule, fault.symptom, explained, fault.id))
        taken = set(map(id, explained))
        failures = [failure for failure in failures if id(failure) not in taken]
        faults = [other for other in faults if other is not fault]
    return causes, failures


def _strength(fault: KnownFault, evidence: list[_Evidence]) -> tuple[float, int, int]:
    """Of two faults that explain as much, the one that does less elsewhere is the likelier."""
    explained = sum(part.failed * part.likeness**2 - part.passed for part in evidence)
    return explained, sum(part.same_answers for part in evidence), -len(fault.traces)


def _weigh(
    fault: KnownFault, left: _Failures, passes: dict[Series, list[int]], suite: Suite
) -> list[_Evidence]:
    """The evidence from each profile that fits: a port may have other code for each."""
    if not any(trace.series in left.indexes for trace in fault.traces):
        return []
    profiles: dict[str, _Evidence] = defaultdict(_Evidence)
    for trace in (trace for trace in fault.traces if trace.series.model in suite.models):
        series = trace.series
        evidence = profiles[suite.models[series.model].profile]
        evidence.traces.append(trace)
        evidence.failed += _count(left.indexes.get(series, []), trace.spans)
        evidence.passed += _count(passes.get(series, []), trace.spans)
        for index, fingerprint in trace.samples if series in left.indexes else ():
            for failure in left.within(series, [(index, index)]):
                is_same = failure.fingerprint == fingerprint
                evidence.same_answers += is_same
                evidence.other_answers += not is_same
    return [evidence for evidence in profiles.values() if evidence.fits]


def _slices(indexes: list[int], spans: Iterable[Sequence[int]]) -> Iterator[tuple[int, int]]:
    if indexes:
        for first, last in spans:
            yield bisect_left(indexes, first), bisect_right(indexes, last)


def _count(indexes: list[int], spans: list[list[int]]) -> int:
    return sum(stop - start for start, stop in _slices(indexes, spans))

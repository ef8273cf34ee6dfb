"""Matching wrong answers against those that the catalogued faults gave."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tokcert.diagnosis.catalogue import KnownFault
from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.coincidence import is_in_passing
from tokcert.diagnosis.evidence import Candidate, Evidence, cause_of, likeliest
from tokcert.judging.results import Difference, Results, Series
from tokcert.judging.traces import Trace
from tokcert.suite.model import family_of
from tokcert.suite.suite import Suite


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


def match_known_faults(
    failures: list[Difference], results: Results, suite: Suite, faults: Sequence[KnownFault]
) -> tuple[list[Cause], list[Difference]]:
    """The faults that account for the most failures, one by one, and the failures left over."""
    matches: list[Cause] = []
    traced = {trace.series for fault in faults for trace in fault.traces} & results.exact.keys()
    passes = {series: sorted(results.exact[series]) for series in traced}
    unmatched = {fault.id: fault for fault in faults}
    while failures:
        left = _Failures(failures)
        evidence = {name: _weigh(fault, left, passes, suite) for name, fault in unmatched.items()}
        cited = {rule for series in left.rows for rule in suite.cases[series.case]["rules"]}
        strongest = likeliest(
            Candidate(
                name,
                one.rule,
                one.symptom,
                list(evidence[name].values()),
                len(one.traces),
                one.rule in cited,
            )
            for name, one in unmatched.items()
        )
        if not strongest:
            break
        best = strongest[0]
        families = [family for family, part in evidence[best.fault].items() if part.fits]
        traces = _traces_by_family(unmatched.pop(best.fault), suite)
        explained = [
            failure
            for family in families
            for trace in traces[family]
            for failure in left.within(trace.series, trace.spans)
        ]
        matches.append(cause_of(strongest, explained))
        taken = set(map(id, explained))
        failures = [failure for failure in failures if id(failure) not in taken]
    # The weakest first: what it gives back may outweigh the next.
    causes: list[Cause] = []
    for cause in reversed(matches):
        if is_in_passing(cause, failures, suite):
            failures = failures + cause.failures
        else:
            causes.insert(0, cause)
    return causes, failures


def _traces_by_family(fault: KnownFault, suite: Suite) -> dict[str, list[Trace]]:
    traces = defaultdict(list)
    for trace in fault.traces:
        if model := suite.models.get(trace.series.model):
            traces[family_of(model.profile)].append(trace)
    return traces


def _weigh(
    fault: KnownFault, left: _Failures, passes: dict[Series, list[int]], suite: Suite
) -> dict[str, Evidence]:
    """The evidence from each family of models: a port may have other code for each."""
    if not any(trace.series in left.indexes for trace in fault.traces):
        return {}
    by_family = {}
    for family, traces in _traces_by_family(fault, suite).items():
        evidence = by_family[family] = Evidence()
        for series, spans, samples in traces:
            evidence.failed += _count(left.indexes.get(series, []), spans)
            evidence.passed += _count(passes.get(series, []), spans)
            for index, fingerprint in samples if series in left.indexes else ():
                for failure in left.within(series, [(index, index)]):
                    is_same = failure.fingerprint == fingerprint
                    evidence.same_answers += is_same
                    evidence.other_answers += not is_same
    return by_family


def _slices(indexes: list[int], spans: Iterable[Sequence[int]]) -> Iterator[tuple[int, int]]:
    if indexes:
        for first, last in spans:
            yield bisect_left(indexes, first), bisect_right(indexes, last)


def _count(indexes: list[int], spans: list[list[int]]) -> int:
    return sum(stop - start for start, stop in _slices(indexes, spans))

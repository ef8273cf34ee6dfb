"""The catalogued faults' wrong answers on the user's model, worked out once a run has failed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property

from tokcert.console.progress import progress
from tokcert.diagnosis.catalogue import KnownFault
from tokcert.judging.plan import Batch, Task
from tokcert.judging.results import Difference, Series
from tokcert.judging.run import Run
from tokcert.judging.traces import Trace
from tokcert_generator.faults.checker import ModelChecker, failing_batches, is_slow
from tokcert_generator.faults.fault import all_faults
from tokcert_generator.faults.trial import (
    default_run,
    traces_of,
    worth_trying,
)
from tokcert_generator.own_model.cache import cached_json
from tokcert_generator.recording.code_digest import code_digest

_PROBES_PER_SWEEP = 48

_Traces = dict[str, list[Trace]]
"""By fault."""


def faults_on_failing_models(run: Run) -> list[KnownFault]:
    """What the bundled oracles have in faults.json.

    Every fault is tried on the quick checks. Sweeps and long texts are tried only for a fault that
    repeats one of the adapter's wrong answers, since no other can be named.
    """
    by_model = defaultdict(list)
    for failure in run.results.failures:
        if failure.aspect != "load" and failure.stretch_fingerprint is None:
            by_model[failure.batch.slot.model].append(failure)
    outcomes: _Traces = defaultdict(list)
    for key, failures in by_model.items():
        for fault, traces in _Trial(run, key, failures).traces().items():
            outcomes[fault] += traces
    return [
        KnownFault(fault.id, fault.rule, fault.symptom, outcomes[fault.id])
        for fault in all_faults().values()
        # A finding can name only a rule that its suite describes.
        if fault.rule in run.suite.rules
    ]


@dataclass
class _Trial:
    run: Run
    model: str
    failures: list[Difference]

    def traces(self) -> _Traces:
        quick = self._tried("quick checks", list(all_faults()), self._quick)
        probed = self._tried("failed checks", list(all_faults()), self._probes)
        wrong = {(one.series, one.index, one.fingerprint) for one in self.failures}
        suspects = [
            fault
            for fault in all_faults()
            if any(
                (trace.series, index, fingerprint) in wrong
                for trace in (*quick.get(fault, ()), *probed.get(fault, ()))
                for index, fingerprint in trace.samples
            )
        ]
        slow = self._tried("slow checks", suspects, self._slow)
        return {fault: [*quick.get(fault, ()), *slow.get(fault, ())] for fault in quick | slow}

    @cached_property
    def _batches(self) -> list[Batch]:
        declared = set(self.run.implementation.features)
        task = default_run(self.run.suite.folder)[1][self.model]
        return [one for one in task.batches if set(one.needs) <= declared and not one.group.is_bulk]

    @cached_property
    def _quick(self) -> list[Batch]:
        return [batch for batch in self._batches if not is_slow(batch)]

    @cached_property
    def _slow(self) -> list[Batch]:
        return list(filter(is_slow, self._batches))

    @cached_property
    def _probes(self) -> list[Batch]:
        """A few of the slow checks that the adapter fails."""
        failed = defaultdict(list)
        for failure in self.failures:
            failed[failure.series].append(failure.index)
        probes = []
        for batch in self._slow:
            indexes = sorted(failed[Series.of(batch)])
            sample = {*indexes[:: 1 + len(indexes) // _PROBES_PER_SWEEP]}
            if chosen := [index for index in batch.indexes if index in sample]:
                probes.append(replace(batch, indexes=chosen))
        return probes

    def _tried(self, name: str, faults: list[str], batches: list[Batch]) -> _Traces:
        if not (faults and batches):
            return {}
        checks = [[*Series.of(batch), *batch.indexes] for batch in batches]
        key = [self.run.suite.digest, _code_digest(), faults, checks]
        stored = cached_json("faults", key, lambda: dict(self._try(name, faults, batches)))
        return {
            fault: [Trace(Series(*series), spans, samples) for series, spans, samples in traces]
            for fault, traces in stored.items()
        }

    def _try(
        self, name: str, faults: list[str], batches: list[Batch]
    ) -> Iterator[tuple[str, list[Trace]]]:
        suite, tasks, coverage = default_run(self.run.suite.folder)
        checker = ModelChecker(suite, Task(tasks[self.model].model, batches))
        cases = frozenset(batch.slot.case for batch in batches)
        # What the reference itself gets wrong on this model says nothing about any fault.
        unusable = {id(batch) for batch in failing_batches(checker.run({}, batches)[0])}
        with progress(f"Trying known faults on {self.model}, {name}", len(faults)) as advance:
            for fault in (all_faults()[one] for one in faults):
                using = checker.batches_that_use(fault.step_name, cases)
                usable = [batch for batch in using if id(batch) not in unusable]
                if chosen := worth_trying(usable, coverage[fault.rule]):
                    yield fault.id, traces_of(*checker.run(fault.swaps(), chosen), suite)
                advance(1)


@cache
def _code_digest() -> str:
    """The catalogue's modules are found by a search, so no import leads to them."""
    catalogue = {fault.make_wrong.__module__ for fault in all_faults().values()}
    return code_digest(__name__, *catalogue)

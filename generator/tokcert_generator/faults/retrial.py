"""Trying the faults on one model, only in the cases where no earlier result holds.

What a fault does in one case does not depend on the others, with these exceptions:

- Sweeps and long texts are tried only where the fault may show in them, which one quick case's
  plain ids can decide.
- A fault that keeps state between requests answers by what came before.
- A broken model is probed with its first case alone.
- Where the reference fails with no fault, so does each fault that another case brings into play.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tokcert.judging.plan import Batch
from tokcert.judging.results import Series
from tokcert.judging.traces import Trace
from tokcert.suite.state_rules import RULES_AGAINST_STATE
from tokcert_generator.faults.checker import ModelChecker, is_slow
from tokcert_generator.faults.fault import Fault, all_faults
from tokcert_generator.faults.trial import (
    default_run,
    may_show_in_slow_checks_alone,
    traces_of,
    worth_trying,
)


@dataclass(frozen=True)
class FaultResult:
    """What one fault does on one model."""

    quick: Sequence[Trace] = ()
    slow: Sequence[Trace] | None = None
    """None unless the model has sweeps or long texts, and they are due for this fault."""
    plain_failure: str | None = None
    """The least id of a case whose quick plain ids fail, which makes the slow checks due."""


@dataclass(frozen=True)
class ModelResults:
    faults: Mapping[str, FaultResult]
    """A fault that is left out has the default result."""
    reference_fails: bool = False


@dataclass
class Retrial:
    folder: Path
    model_key: str
    earlier: Mapping[str, FaultResult] = field(default_factory=dict)
    earlier_cases: Sequence[str] = ()
    same_cases: Collection[str] = ()
    same_faults: Collection[str] = ()
    """The earlier results hold for these faults in these cases."""

    def is_needed(self) -> bool:
        """False if the earlier results are the whole answer."""
        trial = _ModelTrial(self)
        return not all(map(trial.is_settled, all_faults().values()))

    def run(self) -> ModelResults:
        trial = _ModelTrial(self)
        results = {fault.id: trial.result_of(fault) for fault in all_faults().values()}
        if trial.checker.reference_fails and self.same_cases:
            return Retrial(self.folder, self.model_key).run()
        return ModelResults(results, trial.checker.reference_fails)


class _ModelTrial:
    def __init__(self, job: Retrial) -> None:
        self._job = job
        self._suite, tasks, self._coverage = default_run(job.folder)
        self._task = tasks[job.model_key]
        batches = self._task.batches
        self._cases = list(dict.fromkeys(batch.slot.case for batch in batches))
        self._slow_cases = {batch.slot.case for batch in batches if is_slow(batch)}
        self._new_cases = set(self._cases).difference(job.same_cases)
        kept = [case for case in self._cases if case in job.same_cases]
        self._only_gained_cases = kept == list(job.earlier_cases)
        self._has_changed = bool(self._new_cases) or not self._only_gained_cases

    @cached_property
    def checker(self) -> ModelChecker:
        return ModelChecker(self._suite, self._task)

    def is_settled(self, fault: Fault) -> bool:
        before = self._earlier_result(fault)
        if self._has_changed or before is None:
            return False
        return self._are_slow_checks_due(fault, before.plain_failure) == (before.slow is not None)

    def result_of(self, fault: Fault) -> FaultResult:
        before = self._earlier_result(fault)
        if before is None:
            return self._try(fault, set(self._cases), FaultResult())
        if self.is_settled(fault):
            return before
        if fault.rule in RULES_AGAINST_STATE:
            return self._try_with_state(fault, before)
        result = self._try(fault, self._new_cases, before)
        if (result.slow is None) != (before.slow is None) and self._slow_cases - self._new_cases:
            result = self._try(fault, self._slow_cases, result)
        return result

    def _earlier_result(self, fault: Fault) -> FaultResult | None:
        """None if it cannot be built on."""
        job, model = self._job, self._task.model
        before = job.earlier.get(fault.id, FaultResult())
        if fault.id not in job.same_faults:
            return None
        if before.plain_failure and before.plain_failure not in job.same_cases:
            return None
        if self._slow_cases and self._slow_cases <= self._new_cases:
            # Plain failures are stored only for a model that has slow checks.
            return None
        return None if self._has_changed and (model.defect_of or model.may_refuse) else before

    def _try_with_state(self, fault: Fault, before: FaultResult) -> FaultResult:
        was_due = before.slow is not None
        is_untouched = (
            self._only_gained_cases
            and self._are_slow_checks_due(fault, before.plain_failure) == was_due
            and not self.checker.batches_that_use(fault.step_name, self._new_cases)
        )
        if is_untouched:
            return before
        # Finding the batches that use its step would take longer than running them all.
        return self._try(fault, set(self._cases), FaultResult(), self._task.batches)

    def _are_slow_checks_due(self, fault: Fault, plain_failure: str | None) -> bool:
        may_show = may_show_in_slow_checks_alone(self._coverage[fault.rule], self._task.model)
        return bool(self._slow_cases) and (may_show or plain_failure is not None)

    def _try(
        self, fault: Fault, cases: set[str], before: FaultResult, batches: Sequence[Batch] = ()
    ) -> FaultResult:
        """`before`, with the results of these cases worked out again."""
        holding = set(self._cases) - cases
        quick = [trace for trace in before.quick if trace.series.case in holding]
        slow = [trace for trace in before.slow or () if trace.series.case in holding]
        plain_failures = [before.plain_failure] if before.plain_failure else []
        batches = batches or self.checker.batches_that_use(fault.step_name, cases)
        if batches := worth_trying(batches, self._coverage[fault.rule]):
            is_due = self._are_slow_checks_due(fault, before.plain_failure)
            exact, core = self.checker.run(fault.swaps(), batches, with_slow_checks=is_due)
            failed_quickly: set[Series] = set()
            slow_batches = self.checker.slow_batches
            for failure in exact.failures:
                if id(failure.batch) not in slow_batches:
                    failed_quickly.add(failure.series)
                    if not (failure.batch.needs or failure.batch.group.is_bulk):
                        plain_failures.append(failure.batch.slot.case)
            for trace in traces_of(exact, core, self._suite):
                (quick if trace.series in failed_quickly else slow).append(trace)
        plain_failure = min(plain_failures, default=None)
        if not self._are_slow_checks_due(fault, plain_failure):
            return FaultResult(self._in_order(quick))
        return FaultResult(self._in_order(quick), self._in_order(slow), plain_failure)

    def _in_order(self, traces: list[Trace]) -> list[Trace]:
        return sorted(traces, key=lambda trace: self._cases.index(trace.series.case))

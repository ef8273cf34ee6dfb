"""How well diagnosis names a fault: with its recorded answers, and without them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tokcert.diagnosis.catalogue import KnownFault
from tokcert.diagnosis.diagnose import diagnose
from tokcert.judging.plan import Task
from tokcert.judging.results import Results, Series
from tokcert.suite.suite import Suite
from tokcert_generator.faults.survival import Verdict
from tokcert_generator.faults.trial import Outcome


@dataclass(frozen=True)
class DiagnosisScore:
    is_named: bool
    """The first finding is this fault."""
    is_one_finding: bool
    rule_when_withheld: str | None
    is_one_finding_when_withheld: bool


class DiagnosisScorer:
    def __init__(self, suite: Suite, tasks: Iterable[Task], known: Sequence[KnownFault]) -> None:
        self._suite, self._known = suite, known
        self._flawless = Results()
        for batch in (batch for task in tasks for batch in task.batches):
            self._flawless.counts[batch.slot]["passed"] += len(batch)
            self._flawless.exact[Series.of(batch)] += batch.indexes

    def score(self, verdict: Verdict, outcome: Outcome) -> DiagnosisScore:
        results = self.results(outcome, verdict.level)
        others = [fault for fault in self._known if fault.id != verdict.fault.id]
        causes, guesses = (diagnose(results, self._suite, some) for some in (self._known, others))
        return DiagnosisScore(
            is_named=[cause.fault for cause in causes[:1]] == [verdict.fault.id],
            is_one_finding=len(causes) == 1,
            rule_when_withheld=guesses[0].rule if guesses else None,
            is_one_finding_when_withheld=len(guesses) == 1,
        )

    def results(self, outcome: Outcome, level: str) -> Results:
        """What a default run would give: the checks that the fault does not reach all pass."""
        counts = defaultdict(Counter, {s: c.copy() for s, c in self._flawless.counts.items()})
        results = Results(counts, exact=self._flawless.exact.copy())
        differing: dict[Series, set[int]] = defaultdict(set)
        for failure in outcome.failures["exact"]:
            indexes = failure.batch.indexes if failure.aspect == "load" else [failure.index]
            differing[Series.of(failure.batch)].update(indexes)
        for series, wrong in differing.items():
            results.exact[series] = [index for index in results.exact[series] if index not in wrong]
        for failure in outcome.failures[level]:
            results.counts[failure.batch.slot]["passed"] -= failure.count
            results.fail(failure)
        return results

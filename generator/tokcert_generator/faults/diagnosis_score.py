"""How well diagnosis names a fault: with its recorded answers, and without them."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tokcert.diagnosis.catalogue import KnownFault
from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.diagnose import causes_of, diagnose
from tokcert.judging.plan import Selection, Task
from tokcert.judging.results import Results, Series
from tokcert.judging.run import Run
from tokcert.protocol.session import Subject
from tokcert.suite.state_rules import RULES_AGAINST_STATE
from tokcert.suite.suite import Suite
from tokcert_generator.faults.survival import Verdict
from tokcert_generator.faults.trial import Outcome
from tokcert_generator.swapping.in_process import InProcess


@dataclass(frozen=True)
class DiagnosisScore:
    is_named: bool
    """The first finding has this fault's rule."""
    withheld: Cause | None
    """The first finding, without the fault's own recorded answers."""
    has_wrong_rule_later: bool
    """In one of the other findings then."""
    is_one_finding_when_withheld: bool


class DiagnosisScorer:
    def __init__(self, suite: Suite, tasks: Iterable[Task], known: Sequence[KnownFault]) -> None:
        self._suite, self._known = suite, known
        self._flawless = Results()
        for batch in (batch for task in tasks for batch in task.batches):
            self._flawless.counts[batch.slot].update(planned=len(batch), passed=len(batch))
            self._flawless.exact[Series.of(batch)].extend(batch.indexes)

    def score(self, verdict: Verdict, outcome: Outcome) -> DiagnosisScore:
        fault, results = verdict.fault, self.results(outcome, verdict.level)
        others = [one for one in self._known if one.id != fault.id]
        causes, guesses = (self._causes(verdict, results, some) for some in (self._known, others))
        return DiagnosisScore(
            is_named=[cause.rule for cause in causes[:1]] == [fault.rule],
            withheld=next(iter(guesses), None),
            has_wrong_rule_later=any(one.rule not in (None, fault.rule) for one in guesses[1:]),
            is_one_finding_when_withheld=len(guesses) == 1,
        )

    def _causes(
        self, verdict: Verdict, results: Results, known: Sequence[KnownFault]
    ) -> list[Cause]:
        if verdict.fault.rule not in RULES_AGAINST_STATE:
            # It answers alike in a fresh process, so the experiment would change nothing.
            return diagnose(results, self._suite, verdict.level, known)
        subject = Subject(lambda: InProcess(swaps=verdict.fault.swaps()))
        implementation = subject.new_session().start()
        run = Run(self._suite, Selection(verdict.level), subject, implementation, results)
        return causes_of(run, known)

    def results(self, outcome: Outcome, level: str) -> Results:
        """What a default run would give: the checks that the fault does not reach all pass."""
        counts = defaultdict(Counter, {s: c.copy() for s, c in self._flawless.counts.items()})
        results = Results(counts, exact=self._flawless.exact.copy())
        differing: dict[Series, set[int]] = defaultdict(set)
        for failure in outcome.failures["exact"]:
            indexes = failure.batch.indexes if failure.aspect == "load" else failure.indexes
            differing[Series.of(failure.batch)].update(indexes)
        for series, wrong in differing.items():
            results.exact[series] = array("i", (i for i in results.exact[series] if i not in wrong))
        for failure in outcome.failures[level]:
            results.counts[failure.batch.slot]["passed"] -= failure.count
            results.fail(failure)
        return results

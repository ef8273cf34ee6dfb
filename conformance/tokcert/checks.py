"""A source of checks. This one reads them from oracles, and `compare` has one that makes them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tokcert.diagnosis.cause import Cause
from tokcert.judging.file_checks import FileCheck
from tokcert.judging.plan import Selection, in_running_order, plan
from tokcert.judging.run import Run, Tasks
from tokcert.protocol.replies import Implementation
from tokcert.protocol.session import Session
from tokcert.reports.certificate import Account
from tokcert.reports.examples import example_of
from tokcert.reports.findings import finding_of
from tokcert.reports.types import Finding
from tokcert.suite.suite import Suite


@dataclass
class Checks:
    suite: Suite
    selection: Selection
    about_copy: Callable[[list[Finding]], Account] = lambda findings: Account(findings)
    """The same findings, with what there is to say of a converted file."""
    with_examples: bool = False
    """A finding has an example from each of its cases."""
    on_files: Sequence[FileCheck] = ()
    """Those that were made before the adapter was asked."""
    rerun_files: str = ""

    def plan(self) -> Callable[[Implementation, Session], Tasks]:
        """A bad selection is refused here, before the adapter starts."""
        tasks = in_running_order(plan(self.suite, self.selection))
        return lambda implementation, session: tasks

    def causes(self, run: Run) -> list[Cause]:
        if not run.results.failures:
            return []
        from tokcert.diagnosis.diagnose import causes_of  # It takes half of the time to start.

        return causes_of(run)

    def diagnose(self, run: Run) -> Account:
        results, causes = run.results, self.causes(run)
        # Model by model, so that each vocabulary is read once.
        by_model = sorted(causes, key=lambda cause: cause.example.batch.slot.model)
        findings = {one: finding_of(one, run, with_examples=self.with_examples) for one in by_model}
        account = self.about_copy([findings[cause] for cause in causes])
        for rule, count in sorted(results.core_only.items()):
            example = example_of(results.core_examples[rule], self.suite)
            account.core_only.append({"rule": rule, "count": count, "example": example})
        return account

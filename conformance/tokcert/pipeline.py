"""From checks and an adapter to a report. `run`, `compare` and the pytest plugin all come here."""

from dataclasses import replace

from tokcert.checks import Checks
from tokcert.judging.garbage import rare_collections
from tokcert.judging.run import Run, ask_and_judge
from tokcert.known.option import KnownFailuresOption
from tokcert.protocol.session import Subject
from tokcert.reports.certificate import report_on
from tokcert.reports.file_checks import with_file_checks
from tokcert.reports.types import Report


@rare_collections()
def certify(
    checks: Checks,
    subject: Subject,
    *,
    known: KnownFailuresOption | None = None,
    fail_fast: bool = False,
) -> Report:
    run = ask_and_judge(
        subject,
        checks.suite,
        checks.selection,
        checks.plan(),
        stops_at=lambda failure: fail_fast and not (known and known.covers(failure)),
        pins_failures=known is not None,
    )
    try:
        return _report(run, checks, known)
    except KeyboardInterrupt:
        # An interrupted run is explained without asking the adapter anything more.
        return _report(replace(run, interrupted=True), checks, known)


def _report(run: Run, checks: Checks, known: KnownFailuresOption | None) -> Report:
    on_files = checks.on_files
    if known is None:
        report = report_on(run, checks.diagnose(run))
    else:
        # What is known needs no diagnosis, and a pin never depends on one.
        matched = known.apply(run, checks.causes, on_files)
        account, on_files = checks.diagnose(matched.run), matched.on_files
        account.problems += matched.problems
        account.notes += matched.notes
        account.extras["known_failures"] = matched.info
        report = report_on(matched.run, account)
    return with_file_checks(report, on_files, run.suite, checks.rerun_files) if on_files else report

"""`tokcert run`."""

from pathlib import Path
from typing import Annotated

import typer

from tokcert_tools.commands import options
from tokcert_tools.commands.options import Level, Sweep
from tokcert_tools.commands.oracle_choice import choose_oracles


def run(
    context: typer.Context,
    adapter: options.AdapterName = None,
    level: options.LevelOption = Level.core,
    profile: Annotated[
        list[str] | None, typer.Option(metavar="P", help="Only this profile, which must load.")
    ] = None,
    select: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Only the cases with such an id.")
    ] = None,
    sweep: Annotated[Sweep, typer.Option(help="Which code points to sweep.")] = Sweep.edges,
    fail_fast: Annotated[bool, typer.Option("--fail-fast", help="Stop at a failure.")] = False,
    timeout: options.Timeout = 30,
    load_timeout: options.LoadTimeout = 120,
    jobs: options.Jobs = 1,
    python: options.Python = None,
    oracles: options.Oracles = None,
    model: options.ModelSource = None,
    lowercase: options.Lowercase = None,
    json: Annotated[Path | None, typer.Option(metavar="F", help="Write the certificate.")] = None,
) -> None:
    """Certify a tokenizer."""
    from functools import partial

    from tokcert.files import write_atomically
    from tokcert.judging.plan import Selection
    from tokcert.judging.run import run_checks
    from tokcert.judging.verdicts import exit_code
    from tokcert.reports.certificate import report_json, report_on
    from tokcert.reports.terminal import print_report
    from tokcert.suite import Suite
    from tokcert.wire.process import Process
    from tokcert.wire.session import Limits

    choice = options.choose_adapter(context, adapter, python)
    folder, source = choose_oracles(oracles, model, lowercase, sweep.value)
    outcome = run_checks(
        partial(Process, choice.command),
        Suite(folder),
        Selection(level.value, sweep.value, profile or (), select or ()),
        limits=Limits(timeout, load_timeout),
        jobs=jobs,
        stops_at=lambda failure: fail_fast,
    )
    report = report_on(outcome, [*source, *choice.arguments])
    print_report(report)
    if json:
        write_atomically(json, report_json(report))
    raise typer.Exit(exit_code(report))

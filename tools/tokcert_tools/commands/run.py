"""`tokcert run`."""

from pathlib import Path
from typing import Annotated

import typer

from tokcert.console.errors import InputError
from tokcert_tools.commands import options
from tokcert_tools.commands.options import Level, Sweep
from tokcert_tools.commands.oracle_choice import choose_suite
from tokcert_tools.commands.reporting import finish, outputs_in
from tokcert_tools.commands.subject import Trial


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
    converted: options.Converted = None,
    url: options.Url = None,
    served_model: options.ServedModel = None,
    lowercase: options.Lowercase = None,
    pattern: options.Pattern = None,
    known_failures: Annotated[
        Path | None, typer.Option(metavar="F", help="Pass if only these failures occur.")
    ] = None,
    update_known_failures: Annotated[
        bool, typer.Option("--update-known-failures", help="Write this run's failures to it.")
    ] = False,
    json: options.Json = None,
    junit: options.Junit = None,
    markdown: options.Markdown = None,
    html: options.Html = None,
) -> None:
    """Certify a tokenizer."""

    from tokcert.checks import Checks
    from tokcert.judging.plan import Selection
    from tokcert.known.option import KnownFailuresOption
    from tokcert.pipeline import certify
    from tokcert.reports.outputs import refuse_bad_outputs
    from tokcert.suite.suite import MANIFEST

    trial = Trial(context, options.given("--oracles", oracles))
    if update_known_failures and (fail_fast or not known_failures):
        raise InputError("--update-known-failures needs --known-failures F, and no --fail-fast.")
    written, read = list(outputs_in(context)), trial.files
    if known_failures and update_known_failures:
        written.append(("--known-failures", known_failures))
    elif known_failures:
        read.append(known_failures)
    refuse_bad_outputs(written, read)
    if not known_failures and (report := trial.report_if_copy_differs()):
        finish(report, outputs_in(context))
    suite = choose_suite(context, trial.copy, sweep.value)
    suite_files = [MANIFEST, *suite.manifest["files"]]
    refuse_bad_outputs(written, (suite.folder / name for name in suite_files))
    known = None
    if known_failures:
        known = KnownFailuresOption(
            known_failures, suite, level.value, is_update=update_known_failures
        )
    selection = Selection(level.value, sweep.value, profile or (), select or ())
    checks = Checks(suite, selection)
    trial.attach_to(checks, "run")
    report = certify(checks, trial.subject, known=known, fail_fast=fail_fast)
    if known and known.news:
        options.say(known.news)
    finish(report, outputs_in(context))

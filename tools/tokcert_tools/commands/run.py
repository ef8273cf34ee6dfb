"""`tokcert run`."""

from pathlib import Path
from typing import Annotated

import typer

from tokcert.console.errors import InputError
from tokcert.console.exit_codes import TOO_LITTLE
from tokcert_tools.commands import options
from tokcert_tools.commands.options import Level, Sweep
from tokcert_tools.commands.oracle_choice import (
    choose_suite,
    try_faults_on_own_model,
)
from tokcert_tools.commands.subject import choose_subject, copy_held_by

_TOO_LITTLE = (
    "Too little ran to pass: no stock profile is certified. If the adapter is meant for some "
    "models only, name a profile with --profile."
)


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
    lowercase: options.Lowercase = None,
    pattern: options.Pattern = None,
    known_failures: Annotated[
        Path | None, typer.Option(metavar="F", help="Pass if only these failures occur.")
    ] = None,
    update_known_failures: Annotated[
        bool, typer.Option("--update-known-failures", help="Write this run's failures to it.")
    ] = False,
    json: Annotated[Path | None, typer.Option(metavar="F", help="Write the certificate.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="F", help="Write JUnit XML.")] = None,
    markdown: Annotated[Path | None, typer.Option(metavar="F", help="Write Markdown.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="F", help="Write a web page.")] = None,
) -> None:
    """Certify a tokenizer."""

    from tokcert.judging.plan import Selection
    from tokcert.judging.run import run_checks
    from tokcert.judging.verdicts import exit_code
    from tokcert.protocol.session import Limits
    from tokcert.reports.certificate import report_on
    from tokcert.reports.outputs import refuse_bad_outputs, write_outputs
    from tokcert.reports.terminal import print_report
    from tokcert.suite.suite import MANIFEST

    subject = choose_subject(context)
    if update_known_failures and (fail_fast or not known_failures):
        raise InputError("--update-known-failures needs --known-failures F, and no --fail-fast.")
    flags = {"--json": json, "--junit": junit, "--markdown": markdown, "--html": html}
    outputs = {flag: path for flag, path in flags.items() if path}
    written, read = dict(outputs), list(subject.files)
    if known_failures and update_known_failures:
        written["--known-failures"] = known_failures
    elif known_failures:
        read.append(known_failures)
    refuse_bad_outputs(written, read)
    copy = context.with_resource(copy_held_by(subject, context))
    suite, source = choose_suite(context, copy, sweep.value)
    suite_files = [MANIFEST, *suite.manifest["files"]]
    refuse_bad_outputs(written, (suite.folder / name for name in suite_files))
    known = None
    if known_failures:
        from tokcert.known.option import KnownFailuresOption

        known = KnownFailuresOption(
            known_failures, suite, level.value, is_update=update_known_failures
        )
    outcome = run_checks(
        subject.connect,
        suite,
        Selection(level.value, sweep.value, profile or (), select or ()),
        limits=Limits(timeout, load_timeout),
        jobs=jobs,
        stops_at=lambda failure: fail_fast and not (known and known.covers(failure)),
    )
    waits = {
        "--timeout": (timeout, Limits.timeout),
        "--load-timeout": (load_timeout, Limits.load_timeout),
    }
    changed = [f"{flag}={given:g}" for flag, (given, usual) in waits.items() if given != usual]
    rerun_arguments = [*changed, *source, *subject.arguments]
    try:
        try_faults_on_own_model(outcome)
        if news := known and known.apply(outcome):
            options.say(news)
        report = report_on(outcome, rerun_arguments)
    except KeyboardInterrupt:
        outcome.interrupted = True
        report = report_on(outcome, rerun_arguments)
    if copy:
        from tokcert_generator.converted.blame import describe_copy

        describe_copy(report, ((one, one["example"]) for one in report["findings"]), copy)
    try:
        print_report(report)
    finally:
        write_outputs(report, outputs)
    code = exit_code(outcome, gave_known_failures=known is not None)
    if code == TOO_LITTLE and not outcome.stopped_because:
        options.say(_TOO_LITTLE)
    raise typer.Exit(code)

"""`tokcert compare`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from tokcert.console.errors import InputError
from tokcert.console.exit_codes import PASSED, TOO_LITTLE
from tokcert_tools.commands import options
from tokcert_tools.commands.options import Level
from tokcert_tools.commands.oracle_choice import overrides_in
from tokcert_tools.commands.subject import choose_subject, copy_held_by

_DEFAULT_FUZZ = 10_000


class CorpusFormat(str, Enum):
    text = "text"
    jsonl = "jsonl"
    json = "json"
    csv = "csv"
    tsv = "tsv"
    tsv_unquoted = "tsv-unquoted"


def compare(
    context: typer.Context,
    adapter: options.AdapterName = None,
    model: options.ModelSource = None,
    converted: options.Converted = None,
    url: options.Url = None,
    lowercase: options.Lowercase = None,
    pattern: options.Pattern = None,
    model_format: Annotated[
        str | None, typer.Option("--format", metavar="NAME", help="Only this format of the model.")
    ] = None,
    corpus: Annotated[
        Path | None,
        typer.Option(metavar="F", help="Text, JSON, CSV or TSV, gzipped or not. - is stdin."),
    ] = None,
    corpus_format: Annotated[
        CorpusFormat | None, typer.Option(help="How to read the corpus, whatever its name.")
    ] = None,
    field: Annotated[
        str | None, typer.Option(metavar="NAME", help="The text's key or column (text).")
    ] = None,
    fuzz: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help=f"Inputs to draw ({_DEFAULT_FUZZ:,} with no corpus)."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="S", min=0, help="Fixes the inputs drawn.")] = 0,
    level: options.LevelOption = Level.core,
    timeout: options.Timeout = 30,
    load_timeout: options.LoadTimeout = 120,
    jobs: options.Jobs = 1,
    python: options.Python = None,
    json: Annotated[Path | None, typer.Option(metavar="F", help="Write the report.")] = None,
) -> None:
    """Run a tokenizer beside upstream, on your text or fuzzed text. Needs the generate extra."""

    from tokcert.protocol.session import Limits
    from tokcert.reports.certificate import report_json
    from tokcert.reports.outputs import refuse_bad_outputs
    from tokcert.storage.files import write_atomically
    from tokcert_generator.compare import compare as comparer
    from tokcert_generator.compare.corpus import Corpus
    from tokcert_generator.compare.report import exit_code
    from tokcert_generator.compare.terminal import report_lines
    from tokcert_generator.converted.blame import describe_copy
    from tokcert_generator.own_model.model import open_model

    subject = choose_subject(context)
    if model is None:
        raise InputError("Give --model: a file, a folder, a stock model or a Hugging Face id.")
    if (field or corpus_format) and not corpus:
        flag = "--field" if field else "--corpus-format"
        raise InputError(f"{flag} says how to read a corpus. Give one with --corpus.")
    read = [*subject.files, *filter(None, [corpus])]
    refuse_bad_outputs({"--json": json} if json else {}, read)
    kind = corpus_format.value if corpus_format else None
    documents = Corpus(corpus, field, kind) if corpus else None
    fuzz = fuzz or (0 if corpus else _DEFAULT_FUZZ)
    request = comparer.Request(documents, fuzz, seed, level.value, jobs, model_format)
    copy = context.with_resource(copy_held_by(subject, context))
    own = copy.own if copy else context.with_resource(open_model(model, overrides_in(context)))
    report = comparer.compare(subject.connect, own, request, Limits(timeout, load_timeout), copy)
    if copy:
        causes = (cause for comparison in report["comparisons"] for cause in comparison["causes"])
        failing = (one for one in causes if level is Level.exact or not one["exact_only"])
        describe_copy(
            report, ((one, one["examples"][0]) for one in failing if one["examples"]), copy
        )
    report["bad_lines"] = documents.bad_lines if documents else 0
    print("\n".join(report_lines(report)))
    if json:
        write_atomically(json, report_json(report))
    if documents and documents.bad_lines:
        options.say(
            "\n".join([*documents.problems, f"Lines not compared: {documents.bad_lines:,}."])
        )
    code = exit_code(report)
    is_cut_short = subject.server and subject.server.was_unavailable
    raise typer.Exit(TOO_LITTLE if code == PASSED and is_cut_short else code)

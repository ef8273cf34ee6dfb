"""`tokcert compare`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from tokcert.console.errors import InputError
from tokcert_tools.commands import options
from tokcert_tools.commands.options import Level
from tokcert_tools.commands.oracle_choice import model_files, overrides_in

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
    from functools import partial

    from tokcert.protocol.process import Process
    from tokcert.protocol.session import Limits
    from tokcert.reports.certificate import report_json
    from tokcert.reports.outputs import files_named_by, refuse_bad_outputs
    from tokcert.storage.files import write_atomically
    from tokcert_generator.compare import compare as comparer
    from tokcert_generator.compare.corpus import Corpus
    from tokcert_generator.compare.report import exit_code
    from tokcert_generator.compare.terminal import report_lines
    from tokcert_generator.own_model.model import open_model

    choice = options.choose_adapter(context, adapter, python)
    if model is None:
        raise InputError("Give --model: a file, a folder, a stock model or a Hugging Face id.")
    if (field or corpus_format) and not corpus:
        flag = "--field" if field else "--corpus-format"
        raise InputError(f"{flag} says how to read a corpus. Give one with --corpus.")
    read = [*files_named_by(choice.command), *model_files(model), *filter(None, [corpus])]
    refuse_bad_outputs({"--json": json} if json else {}, read)
    kind = corpus_format.value if corpus_format else None
    documents = Corpus(corpus, field, kind) if corpus else None
    fuzz = fuzz or (0 if corpus else _DEFAULT_FUZZ)
    request = comparer.Request(documents, fuzz, seed, level.value, jobs, model_format)
    with open_model(model, overrides_in(context)) as own:
        connect = partial(Process, choice.command)
        report = comparer.compare(connect, own, request, Limits(timeout, load_timeout))
    report["bad_lines"] = documents.bad_lines if documents else 0
    print("\n".join(report_lines(report)))
    if json:
        write_atomically(json, report_json(report))
    if documents and documents.bad_lines:
        options.say(
            "\n".join([*documents.problems, f"Lines not compared: {documents.bad_lines:,}."])
        )
    raise typer.Exit(exit_code(report))

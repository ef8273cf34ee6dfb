"""`compare` as a whole: each source of documents, on each format that the adapter reads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from tokcert.console.errors import InputError
from tokcert.console.progress import progress
from tokcert.judging.run import greet
from tokcert.protocol.process import Connection
from tokcert.protocol.replies import AdapterError, Implementation
from tokcert.protocol.session import Limits, Session
from tokcert.storage.schemas import FORMAT_VERSION
from tokcert.suite.characters import Characters
from tokcert.suite.model import Model
from tokcert.suite.suite import Suite
from tokcert_generator.authorities.authority import pins
from tokcert_generator.authorities.loaded import load_upstream
from tokcert_generator.compare.compared_model import ComparedModel
from tokcert_generator.compare.comparison import Comparison
from tokcert_generator.compare.corpus import Corpus, Document
from tokcert_generator.compare.fuzz import WORDS, fuzzed_texts
from tokcert_generator.compare.permitted_variants import PermittedVariants
from tokcert_generator.compare.report import describe
from tokcert_generator.compare.types import (
    ComparisonReport,
    DocumentSource,
)
from tokcert_generator.converted.copy import Copy
from tokcert_generator.own_model.model import OwnModel
from tokcert_generator.recording.derive import gather


@dataclass(frozen=True)
class Request:
    corpus: Corpus | None = None
    fuzz: int = 0
    seed: int = 0
    level: str = "core"
    jobs: int = 1
    format: str | None = None


def compare(
    connect: Callable[[], Connection],
    own: OwnModel,
    request: Request,
    limits: Limits,
    copy: Copy | None = None,
) -> ComparisonReport:
    """The adapter loads the `copy`, if there is one, in the place of the model."""
    implementation = _implementation(connect, limits)
    report: ComparisonReport = {
        "format_version": FORMAT_VERSION,
        "implementation": implementation.to_json(),
        "upstream": pins(),
        "level": request.level,
        "interrupted": False,
        "comparisons": [],
        "problems": [],
        "notes": list(own.notes),
        "bad_lines": 0,
    }
    characters = Suite().characters
    for model in _models(own, request, implementation, report["notes"], copy):
        compared = ComparedModel(model, own.folder, copy)
        variants = PermittedVariants(own.variants.get(model.key, {}), own.folder)
        try:
            for source, documents in _sources(request, compared, characters):
                comparison = Comparison(
                    connect, implementation, limits, compared, variants, characters, request.jobs
                )
                tally = comparison.run(documents)
                report["comparisons"].append(describe(tally, compared, source, request.level))
                if tally.is_interrupted:
                    report["interrupted"] = True
                    return report
        except AdapterError as error:
            is_declined = error.kind == "unsupported" and not request.format
            line = f"The adapter did not load {model.key} ({error})."
            report["notes" if is_declined else "problems"].append(line)
        report["notes"] += variants.notes(model.key)
    return report


def _implementation(connect: Callable[[], Connection], limits: Limits) -> Implementation:
    session = Session(connect, limits)
    try:
        return greet(session)
    finally:
        session.close()


def _models(
    own: OwnModel, request: Request, adapter: Implementation, notes: list[str], copy: Copy | None
) -> list[Model]:
    shipped = {copy.format if copy else model.format: model for model in own.models.values()}
    if request.format and request.format not in shipped:
        raise InputError(
            f"--format {request.format}: the model has {', '.join(shipped)}. Give one."
        )
    wanted = [request.format] if request.format else list(shipped)
    models = [shipped[name] for name in wanted if name in adapter.formats]
    if not models:
        notes.append(f"The adapter does not declare {' or '.join(wanted)}.")
    if len(models) > 1 and request.corpus and not request.corpus.path.is_file():
        raise InputError(f"A pipe can be read only once. Give --format {' or '.join(wanted)}.")
    return models


def _sources(
    request: Request, compared: ComparedModel, characters: Characters
) -> Iterator[tuple[DocumentSource, Iterator[Document]]]:
    if request.corpus:
        yield {"corpus": request.corpus.path.name}, request.corpus.documents()
    if request.fuzz:
        yield {"fuzz": request.fuzz, "seed": request.seed}, _fuzzed(request, compared, characters)


def _fuzzed(
    request: Request, compared: ComparedModel, characters: Characters
) -> Iterator[Document]:
    random = Random(request.seed)
    material = gather(
        load_upstream(compared.model, compared.folder), compared.vocabulary, WORDS, random
    )
    texts = fuzzed_texts(material, characters.edges, random)
    with progress("Fuzzing", request.fuzz) as advance:
        for number in range(1, request.fuzz + 1):
            yield number, next(texts)
            advance(1)

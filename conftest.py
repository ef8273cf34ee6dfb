"""What all the tests share. Work on bundled files, which no test changes, is done once."""

import gc
import signal
from functools import cache

import pytest

from tokcert.diagnosis import diagnose
from tokcert.storage import schemas
from tokcert.storage.bundled import bundled
from tokcert.storage.canonical import dump
from tokcert.suite import suite
from tokcert_generator import workers
from tokcert_generator.inspection import probes
from tokcert_generator.own_model import selection
from tokcert_generator.recording import generate
from tokcert_generator.spec import adrs, cases, declarations
from tokcert_generator.spec.cases import read_cases

_case_texts = cache(probes.case_texts)


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the runs that the tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # What is kept for all the tests is large, and the collector would keep walking it.
    gc.set_threshold(200_000, 100, 100)


@pytest.fixture(scope="session", autouse=True)
def bundled_files_read_once():
    validated, parsed, vocabularies, read_vocabulary = set(), {}, {}, suite.read_vocabulary

    def validate(document, schema, place):
        if place not in validated:
            schemas.validate(document, schema, place)
        if str(place).startswith(str(bundled("spec"))):
            validated.add(place)

    def vocabulary(model, folder):
        if folder != bundled("oracles"):
            return read_vocabulary(model, folder)
        if model.key not in vocabularies:
            vocabularies[model.key] = read_vocabulary(model, folder)
        return vocabularies[model.key]

    def read(self, name, schema, parse, real=suite.Suite.read):
        # A recipe depends on its group too, and an export's copy is not worth keeping.
        if self.folder != bundled("oracles") or schema == "bulk" or parse is dump:
            return real(self, name, schema, parse)
        if name not in parsed:
            parsed[name] = real(self, name, schema, parse)
        return parsed[name]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(suite.Suite, "read", read)
        # The tests' own workers already use every core.
        patch.setenv("TOKENIZERS_PARALLELISM", "false")
        for module in (adrs, cases, declarations):
            patch.setattr(module, "validate", validate)
        patch.setattr(suite, "read_vocabulary", vocabulary)
        patch.setattr(generate, "unicode_document", cache(generate.unicode_document))
        yield


@pytest.fixture(autouse=True)
def without_long_texts(request, monkeypatch):
    """They take seconds on any model. A test that wants them asks for `long_texts`."""
    if "long_texts" not in request.fixturenames:
        read = selection.read_cases
        slow = ("position/", "prose/huge", "prose/whitespace-past")
        monkeypatch.setattr(
            selection,
            "read_cases",
            lambda spec: [case for case in read(spec) if not case.id.startswith(slow)],
        )


@pytest.fixture
def long_texts():
    pass


@pytest.fixture
def few_cases(tmp_path_factory, monkeypatch):
    """For tests of what is around a run: no sweep but one, no known fault, and a shared cache."""
    kept = ["prose/[e-g]*", "prose/numbers", "derived/mixes", "stream/*", "literal*", "word_ids*"]
    monkeypatch.setattr(selection, "read_cases", lambda spec: read_cases(spec, kept))
    monkeypatch.setattr(diagnose, "all_faults", dict)
    monkeypatch.setattr(workers, "_WORTH_A_POOL", 100)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "few-cases"))


@pytest.fixture
def few_probes(monkeypatch):
    """For `diff` on tiny models: the cases are read once, and fewer texts are drawn."""
    monkeypatch.setattr(probes, "case_texts", lambda select: list(_case_texts(tuple(select))))
    monkeypatch.setattr(probes, "_FUZZED", 100)

import pytest

from tokcert_generator.compare import live_faults
from tokcert_generator.faults import recording
from tokcert_generator.own_model import faults, selection
from tokcert_generator.spec.cases import read_cases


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
    for module in (faults, live_faults, recording):
        monkeypatch.setattr(module, "all_faults", dict)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "few-cases"))

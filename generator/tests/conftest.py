import pytest

from tokcert_generator.own_model import selection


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
def shared_cache(tmp_path_factory, monkeypatch):
    """One for all of a worker's tests, so that a model is recorded once."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))

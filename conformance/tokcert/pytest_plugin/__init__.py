"""The pytest plugin. Every pytest run loads it, so it imports the runner only when asked."""

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from tokcert.pytest_plugin.cases import Case

FIXTURE = "tokcert_case"


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", f"tokcert(adapter, **options): run a test that takes {FIXTURE} on each case"
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    marker = metafunc.definition.get_closest_marker("tokcert")
    if (marker is None) != (FIXTURE not in metafunc.fixturenames):
        usage = f"needs both @pytest.mark.tokcert(adapter) and the argument {FIXTURE}."
        pytest.fail(f"{metafunc.definition.name} {usage}", pytrace=False)
    if marker:
        from tokcert.pytest_plugin.cases import parameters

        metafunc.parametrize(FIXTURE, parameters(marker), indirect=True)


@pytest.fixture
def tokcert_case(request: pytest.FixtureRequest) -> "Case":
    """One case of the suite. Call its `check()`."""
    case: Case = request.param
    if not case.shared_run.chosen:
        calls = (item.callspec for item in request.session.items if hasattr(item, "callspec"))
        chosen = (call.params[FIXTURE] for call in calls if FIXTURE in call.params)
        case.shared_run.chosen = {
            other.id for other in chosen if other.shared_run is case.shared_run
        }
    return case


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """Reached only once the test itself has passed."""
    case: Case | None = getattr(item, "funcargs", {}).get(FIXTURE)
    if case and case.id not in case.shared_run.checked:
        pytest.fail(
            f"Nothing was checked. Call {FIXTURE}.check(), or skip the test.", pytrace=False
        )

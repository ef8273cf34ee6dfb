"""`--url`, against stand-ins."""

import socket
import threading

import pytest
from conversions import TINY, original, report_of
from own_files import tokcert
from stand_in_servers import llama_server, serving, text_embeddings_inference, vllm

QUICK = ("--select", "prose/[e-g]*", "--select", "literal*", "--select", "derived/mixes*")
KEY = "s3cret-key"

pytestmark = pytest.mark.usefixtures("few_cases")


@pytest.fixture
def model(tmp_path):
    return original(tmp_path)


def on_text(trigger, outcome):
    return lambda body, tokenizer: (
        outcome() if trigger in body.get("prompt", "") else vllm(body, tokenizer)
    )


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        (llama_server, "llama-server"),
        (vllm, "vLLM"),
        (text_embeddings_inference, "text-embeddings-inference"),
    ],
)
def test_a_right_server_passes_over_few_connections(tmp_path, model, monkeypatch, answer, name):
    monkeypatch.setenv("TOKCERT_API_KEY", KEY)
    with serving(answer, model) as server, serving(vllm, model) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        code, report = report_of(
            tmp_path, "run", "--model", model, "--url", f"{server.url}/v1/", *QUICK
        )
    assert (code, report["implementation"]["name"]) == (0, name)
    assert not proxy.seen
    assert len(server.seen) > 200
    assert len({address for address, _, _ in server.seen}) <= 3
    assert {seen[1:] for seen in server.seen} == {("/tokenize", f"Bearer {KEY}")}


def test_a_wrong_server_fails_though_it_closes_each_connection(tmp_path, model):
    with serving(vllm, model, hangs_up=True) as server:
        server.tokenizer.normalizer = None
        code, report = report_of(
            tmp_path, "compare", "--model", model, "--url", server.url, "--fuzz", 200
        )
    assert code == 1
    assert {cause["kind"] for cause in report["comparisons"][0]["causes"]} == {"ids"}


@pytest.mark.parametrize(
    ("status", "said"),
    [(401, "TOKCERT_API_KEY"), (429, "so many"), (503, "not ready"), (307, "redirects")],
)
def test_a_server_that_stops_serving_is_not_called_wrong(tmp_path, model, status, said):
    with serving(on_text("ferry", lambda: (status, {})), model) as server:
        code, report = report_of(tmp_path, "run", "--model", model, "--url", server.url, *QUICK)
    assert (code, report["findings"]) == (3, [])
    assert said in report["notes"][-1]
    assert {path for _, path, _ in server.seen} == {"/tokenize"}


def test_a_slow_server_and_one_that_is_down(tmp_path, model, capsys):
    released, corpus = threading.Event(), tmp_path / "corpus.txt"
    corpus.write_text("a ferry\n")
    with serving(on_text("ferry", released.wait), model) as server:
        chosen = ["--model", model, "--url", server.url, "--corpus", corpus]
        assert tokcert("compare", *chosen, "--timeout", 2) == 3
        released.set()
        assert "is slow" in capsys.readouterr().out
        # Still bound, so that the port stays this test's own.
        server.socket.shutdown(socket.SHUT_RDWR)
        assert tokcert("compare", *chosen) == 3
    assert "is down" in capsys.readouterr().err


@pytest.mark.parametrize(("status", "code"), [(413, 0), (500, 1)])
def test_a_refused_text_is_no_failure_and_no_key_is_repeated(
    tmp_path, model, monkeypatch, capsys, status, code
):
    monkeypatch.setenv("TOKCERT_API_KEY", KEY)
    with serving(on_text("ferry", lambda: (status, {"header": KEY})), model) as server:
        assert report_of(tmp_path, "run", "--model", model, "--url", server.url, *QUICK)[0] == code
    shown = "".join(capsys.readouterr()) + (tmp_path / "report.json").read_text()
    assert f"HTTP {status}" in shown
    assert KEY not in shown


def test_another_model_is_named_once(model, capsys):
    with serving(vllm, TINY / "json-llama2") as server:
        assert tokcert("run", "--model", model, "--url", server.url) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("another model")) == ("", 1)


@pytest.mark.parametrize(
    "form", ["http://me:{key}@{host}", "http://{host}/?key={key}", "ftp://{host}"]
)
def test_a_bad_address_is_neither_contacted_nor_repeated(model, capsys, form):
    with serving(vllm, model) as server:
        url = form.format(key=KEY, host=server.url.removeprefix("http://"))
        assert tokcert("run", "--model", model, "--url", url) == 2
    assert not server.seen
    assert KEY not in capsys.readouterr().err

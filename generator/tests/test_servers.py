"""`--url`, against stand-ins."""

import socket
from itertools import count
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
from conversions import TINY, original, report_of
from own_files import tokcert
from stand_in_servers import DROP, TRICKLE, llama_server, serving, text_embeddings_inference, vllm
from tokenizers import normalizers

QUICK = ("--select", "prose/[e-g]*", "--select", "literal*/[!o]*", "--select", "derived/mixes*")
KEY = "s3cret/key+42"
VIEWS = ("json", "junit", "markdown", "html")

pytestmark = pytest.mark.usefixtures("few_cases")


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("tokcert.engines.http.PAUSES", (0, 0, 0))


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "corpus.txt"
    path.write_text("a ferry\n" + "".join(f"caf\u00e9 {n}\n" for n in range(99)), encoding="utf-8")
    return path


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
@pytest.mark.slow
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
    assert len({address for address, _, _ in server.seen}) <= 4
    assert {seen[1:] for seen in server.seen} == {("/tokenize", f"Bearer {KEY}")}


def test_a_wrong_server_fails_though_it_closes_each_connection(tmp_path, model):
    with serving(vllm, model, hangs_up=True) as server:
        server.tokenizer.normalizer = None
        code, report = report_of(
            tmp_path, "compare", "--model", model, "--url", server.url, "--fuzz", 60
        )
    assert code == 1
    assert {one["example"]["trouble"] for one in report["findings"]} == {None}


@pytest.mark.parametrize(
    ("status", "said"),
    [(401, "TOKCERT_API_KEY"), (429, "so many"), (503, "not ready"), (307, "redirects")],
)
def test_a_server_that_stops_serving_is_not_called_wrong(tmp_path, model, status, said):
    with serving(on_text("ferry", lambda: (status, {})), model) as server:
        code, report = report_of(tmp_path, "run", "--model", model, "--url", server.url, *QUICK)
    assert (code, report["findings"]) == (3, [])
    assert said in report["not_checked"][0]["said"]
    assert {path for _, path, _ in server.seen} == {"/tokenize"}


def compared(folder, model, server, corpus, *options):
    chosen = ["--model", model, "--url", server.url, "--corpus", corpus, *options]
    return report_of(folder, "compare", *chosen)


def not_checked(report):
    return {row["reason"]: row["count"] for row in report["not_checked"]}


@pytest.mark.parametrize("status", [500, 502, 429, 404, 200, DROP])
def test_passing_trouble_is_waited_out(tmp_path, model, corpus, status):
    turns = count(1)

    def unsteady(body, tokenizer):
        return (status, {}) if next(turns) % 7 == 0 else vllm(body, tokenizer)

    with serving(unsteady, model) as server:
        code, report = compared(tmp_path, model, server, corpus)
    assert (code, report["cases"]["corpus/documents"]["passed"]) == (0, 100)


@pytest.mark.parametrize(("seconds", "code", "pauses"), [("7", 0, [7]), ("86400", 3, [])])
def test_retry_after_is_obeyed_within_a_bound(
    tmp_path, model, corpus, monkeypatch, seconds, code, pauses
):
    busy, paused = [(429, {}, ("Retry-After", seconds))], []

    async def sleep(seconds):
        paused.append(seconds)

    def limited(body, tokenizer):
        return busy.pop() if busy and "ferry" in str(body) else vllm(body, tokenizer)

    monkeypatch.setattr("asyncio.sleep", sleep)
    with serving(limited, model) as server:
        assert (compared(tmp_path, model, server, corpus)[0], list(filter(None, paused))) == (
            code,
            pauses,
        )


def test_a_text_that_always_gets_500_blames_the_server_and_no_rule(tmp_path, model, corpus):
    with serving(on_text("ferry", lambda: (500, {})), model) as server:
        code, report = compared(tmp_path, model, server, corpus)
    assert (code, report["findings"], not_checked(report)["server_error"]) == (3, [], 1)
    assert report["cases"]["corpus/documents"]["passed"] == 99


@pytest.mark.slow
def test_a_reply_that_trickles_and_a_server_that_is_down(tmp_path, model, corpus, capsys):
    with serving(on_text("ferry", lambda: (200, TRICKLE)), model) as server:
        code, report = compared(tmp_path, model, server, corpus, "--timeout", 1)
        assert (code, "is slow" in report["not_checked"][0]["said"]) == (3, True)
        # Still bound, so that the port stays this test's own.
        server.socket.shutdown(socket.SHUT_RDWR)
        assert tokcert("compare", "--model", model, "--url", server.url) == 3
    assert "is down" in capsys.readouterr().err


def test_a_server_that_goes_down_is_an_error_in_junit(tmp_path, model):
    with serving(on_text("ferry", lambda: (DROP, {})), model) as server:
        chosen = ["--model", model, "--url", server.url, *QUICK, "--junit", tmp_path / "j.xml"]
        assert tokcert("run", *chosen) == 3
    suite = ElementTree.parse(tmp_path / "j.xml").find("testsuite")
    assert (suite.get("failures"), suite.get("errors")) == ("0", "1")
    assert "is down" in suite.find("*/error").text
    assert all("time" in one.attrib for one in suite.iter("testcase"))
    assert float(suite.get("time")) > 0


@pytest.mark.parametrize("words", ["no", "too long"])
def test_refusing_ordinary_text_is_no_pass(tmp_path, model, corpus, words):
    def ascii_alone(body, tokenizer):
        return vllm(body, tokenizer) if body.get("prompt", "").isascii() else (400, words)

    with serving(ascii_alone, model) as server:
        code, report = compared(tmp_path, model, server, corpus)
        assert (code, report["findings"], not_checked(report)["refused_text"]) == (3, [], 99)
        assert tokcert("run", "--model", model, "--url", server.url, "--select", "prose/*") == 3


@pytest.mark.parametrize(
    ("refusal", "limit"),
    [
        ((413, "`inputs` must have less than 300 characters. Given: 400"), "300 characters"),
        ((422, "Input is too long."), "200 characters"),
        ((413, ""), "200 characters"),
        ((400, "No."), None),
    ],
)
def test_a_length_limit_passes_and_is_named(tmp_path, model, corpus, capsys, refusal, limit):
    def limited(body, tokenizer):
        is_long = len(body.get("inputs", "")) >= 300
        return refusal if is_long else text_embeddings_inference(body, tokenizer)

    corpus.write_text("".join(f"{'a' * size}\n" for size in (400, 5, 200, 900, 350)))
    with serving(limited, model) as server:
        code, report = compared(tmp_path, model, server, corpus)
    assert (code, not_checked(report)["too_long" if limit else "refused_text"]) == (
        0 if limit else 3,
        3,
    )
    assert (f"for texts of up to {limit}" in capsys.readouterr().out) == bool(limit)


def test_a_server_that_adds_no_bos_fails_a_comparison(tmp_path, corpus):
    model = original(tmp_path, "json-llama2")
    with serving(llama_server, model) as server:
        assert compared(tmp_path, model, server, corpus)[0] == 0
        server.tokenizer.post_processor = None
        code, report = compared(tmp_path, model, server, corpus)
    ((of_files, finding), features) = report["findings"], report["features"]["tokenizer_json"]
    assert (code, features["bos_eos"], of_files["rules"]) == (1, "failed", ["0261.same-ends"])
    assert (
        finding["example"]["expected_tokens"][0] == "<s>" != finding["example"]["actual_tokens"][0]
    )


def test_a_server_of_several_models_is_told_which(tmp_path, model, corpus, capsys):
    def router(body, tokenizer):
        if body.get("model") != "mine":
            return 400, {"error": {"message": "model name is missing from the request"}}
        return llama_server(body, tokenizer)

    with serving(router, model) as server:
        assert tokcert("run", "--model", model, "--url", server.url) == 3
        assert "--served-model" in capsys.readouterr().err
        assert compared(tmp_path, model, server, corpus, "--served-model", "mine")[0] == 0


@pytest.mark.parametrize("status", [400, 413, 500, 401, 200])
def test_no_secret_reaches_any_output(tmp_path, model, corpus, monkeypatch, capsys, status):
    monkeypatch.setenv("TOKCERT_API_KEY", KEY)
    echo = [KEY, KEY.replace("/", "\\/"), quote(KEY, safe="")]
    with serving(on_text("\u00e9 7", lambda: (status, echo, ("Server", KEY))), model) as server:
        server.tokenizer.normalizer = normalizers.Replace("ferry", "fery")
        views = [f"--{view}={tmp_path / view}" for view in VIEWS]
        url = f"{server.url}/s3cret-path/v1"
        assert tokcert("compare", "--model", model, "--url", url, "--corpus", corpus, *views) == 1
    assert {path for _, path, _ in server.seen} == {"/s3cret-path/tokenize"}
    for shown in ("".join(capsys.readouterr()), *((tmp_path / one).read_text() for one in VIEWS)):
        assert f"HTTP {status}" in shown
        assert "s3cret" not in shown


def test_another_model_is_named_once(model, capsys):
    with serving(vllm, TINY / "json-llama2") as server:
        assert tokcert("run", "--model", model, "--url", server.url) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("another model")) == ("", 1)


@pytest.mark.parametrize(
    "form",
    [
        "http://me:{key}@{host}",
        "http://{host}/?key={key}",
        "http://{host}/#token={key}",
        "ftp://{host}",
    ],
)
def test_a_bad_address_is_neither_contacted_nor_repeated(model, capsys, form):
    with serving(vllm, model) as server:
        url = form.format(key=KEY, host=server.url.removeprefix("http://"))
        assert tokcert("run", "--model", model, "--url", url) == 2
    assert not server.seen
    assert "s3cret" not in capsys.readouterr().err

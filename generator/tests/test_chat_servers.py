"""Chat by `--url`, against stand-ins."""

import json
from contextlib import closing

import pytest
from conversions import original, report_of
from own_files import tokcert
from stand_in_servers import (
    CHAT_SERVERS,
    LlamaServer,
    Ollama,
    TextGenerationInference,
    Vllm,
    not_found,
    serving,
)

from tokcert.engines.server import Server
from tokcert.protocol.batches import answers_to
from tokcert.protocol.session import Limits, Session
from tokcert_generator.own_model import selection
from tokcert_generator.spec.cases import read_cases

TEMPLATE = """{{ bos_token }}{{ date_string if tools }}{{ tools | tojson if tools }}
{% for message in messages %}
{% if message.role == 'system' and not loop.first %}{{ raise_exception('Too late.') }}{% endif %}
[{{ message.role }}]{{ message.thinking }}
{% if message.content is string %}{{ message.content }}
{% else %}{% for part in message.content or [] %}{{ part.text or part.type }}{% endfor %}
{% endif %}
{% for call in message.tool_calls %}{{ call.function.arguments | tojson }}{% endfor %}
{% endfor %}
{% if add_generation_prompt %}[assistant]{{ '<no>' if enable_thinking is false }}{% endif %}"""
HELLO = {"messages": [{"role": "user", "content": "Hello!"}], "add_generation_prompt": True}

each_server = pytest.mark.parametrize("kind", CHAT_SERVERS)


@pytest.fixture(autouse=True)
def short_pauses_and_a_shared_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setattr("tokcert.engines.http.PAUSES", (0, 0, 0))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "chat-servers"))


def with_template(folder, template=TEMPLATE):
    model = original(folder, "json-llama2")
    config = {"bos_token": "<s>", "eos_token": "</s>", "chat_template": template}
    (model / "tokenizer_config.json").write_text(json.dumps(config))
    return model


@pytest.fixture
def model(tmp_path):
    return with_template(tmp_path)


@pytest.fixture
def run(tmp_path, model, monkeypatch):
    monkeypatch.setattr(selection, "read_cases", lambda spec: read_cases(spec, ["chat/*"]))
    chosen = ["--model", model]
    return lambda server: report_of(tmp_path, "run", *chosen, "--url", server.url)


def answer_of(server, conversation=HELLO):
    request = {"op": "chat", "conversations": [conversation]}
    with closing(Session(Server.find(server.url, None, 5).connect, Limits())) as session:
        return answers_to(request, session)


@each_server
def test_each_kind_is_found_without_a_conversation(model, kind):
    with serving(not_found, model) as server:
        kind(server, model)
        assert Server.find(server.url, None, 5).route.name == kind.name
    assert {path for _, path, _ in server.seen} == {"/tokenize"}


@each_server
@pytest.mark.slow
def test_a_right_server_passes(model, run, kind):
    with serving(not_found, model) as server:
        kind(server, model)
        code, report = run(server)
    assert (code, report["findings"]) == (0, [])
    passed = {case: counts["passed"] for case, counts in report["cases"].items()}
    assert all(passed[f"chat/{case}"] for case in ("turns", "odd-turns", "reasoning", "continued"))
    # Only these have a place for `date_string`, which the template prints beside tools.
    assert bool(passed["chat/tool-results"]) == (kind not in (TextGenerationInference, Ollama))


@each_server
@pytest.mark.parametrize("fault", ["template", "bos"])
@pytest.mark.slow
def test_a_wrong_template_or_a_doubled_bos_fails(tmp_path, model, run, kind, fault):
    other = with_template(tmp_path / "other", TEMPLATE.replace("[assistant]", "[assistant] "))
    with serving(not_found, model) as server:
        kind(server, other if fault == "template" else model).doubles_bos = fault == "bos"
        code, report = run(server)
    example = report["findings"][0]["example"]
    assert (code, example["trouble"]) == (1, None)
    if fault == "bos":
        right = example["expected"]
        assert example["actual"] == ("<s>" if isinstance(right, str) else right[:1]) + right


@pytest.mark.parametrize(
    ("status", "kind"), [(400, "error"), (500, "error"), (413, "refused"), (200, "server_error")]
)
def test_a_conversation_that_is_not_rendered(model, status, kind):
    with serving(not_found, model) as server:
        LlamaServer(server, model)
        server.routes["/apply-template"] = lambda body, tokenizer: (status, "its own words")
        error = answer_of(server).errors[0]
    assert (error.kind, "own words" in error.message) == (kind, False)


@pytest.mark.parametrize("status", [500, 503, 429, 404, 307, 200])
def test_a_server_that_renders_nothing_gets_no_verdict(model, status):
    with serving(not_found, model) as server:
        Ollama(server, model)
        server.routes["/api/chat"] = lambda body, tokenizer: (status, {})
        assert "no verdict" in str(answer_of(server).stopped)


def test_a_prompt_that_holds_the_key_is_not_shown(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKCERT_API_KEY", "s3cret/key+42")
    model = with_template(tmp_path, "s3cret/key+42")
    with serving(not_found, model) as server:
        LlamaServer(server, model)
        assert answer_of(server).errors[0].kind == "server_error"


@pytest.mark.parametrize("kind", [TextGenerationInference, Ollama])
def test_a_server_of_chat_alone_needs_a_template_and_conversations(tmp_path, model, capsys, kind):
    with serving(not_found, model) as server:
        kind(server, model)
        assert tokcert("run", "--model", original(tmp_path), "--url", server.url) == 2
        assert "has no chat template" in capsys.readouterr().err
        assert tokcert("compare", "--model", model, "--url", server.url) == 2
        assert "--field messages" in capsys.readouterr().err


def test_ollama_is_told_which_model(model, capsys):
    with serving(not_found, model) as server:
        Ollama(server, model)
        assert Server.find(server.url, "mine", 5).served_model == "mine"
        assert tokcert("run", "--model", model, "--url", server.url, "--served-model", "its") == 3
    assert "no model of that name" in capsys.readouterr().err


@pytest.mark.parametrize("kind", [Vllm, Ollama])
@pytest.mark.slow
def test_conversations_of_a_corpus_are_compared(tmp_path, model, kind):
    corpus = tmp_path / "log.jsonl"
    corpus.write_text(json.dumps(HELLO) + "\n")
    with serving(not_found, model) as server:
        served = kind(server, model)
        chosen = ["--model", model, "--url", server.url, "--corpus", corpus, "--field", "messages"]
        assert tokcert("compare", *chosen) == 0
        served.doubles_bos = True
        assert tokcert("compare", *chosen) == 1

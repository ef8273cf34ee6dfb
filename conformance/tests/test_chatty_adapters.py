"""Log lines on stdout, and fields that an adapter did not set, change no answer."""

import sys
from pathlib import Path

import pytest

from tokcert.protocol.process import Process
from tokcert.protocol.replies import AdapterError
from tokcert.protocol.session import Limits, Session

ADAPTER = Path(__file__).with_name("chatty_adapter.py")


def session_with(*command):
    return Session(lambda: Process([sys.executable, *map(str, command)]), Limits(60, 60))


def load(path):
    return {
        "op": "load",
        "model": "m",
        "format": "tokenizer_json",
        "path": str(path),
        "options": {},
    }


@pytest.mark.parametrize(
    "habits",
    ["echo", "echo log slow", "empty", "null log", "extra", "info extra slow", "merged", "twice"],
)
@pytest.mark.slow
def test_a_right_port_is_heard(tmp_path, habits):
    model = tmp_path / "tokenizer.json"
    model.write_text(
        '{"normalizer": {"type": "Lowercase"},'
        ' "model": {"type": "WordLevel", "vocab": {"?": 0, "a": 1}, "unk_token": "?"}}'
    )
    session = session_with(ADAPTER, *habits.split())
    try:
        assert "tokenizer_json" in session.start().formats
        with pytest.raises(AdapterError, match=r"^error: .*missing\.json"):
            session.load(load(tmp_path / "missing.json"))
        session.load(load(model))
        for request, answers in [
            ({"op": "encode", "texts": ["A", "b"], "add_special_tokens": False}, [[1], [0]]),
            ({"op": "normalize", "texts": ["A"]}, ["a"]),
            ({"op": "normalize", "texts": ["a"]}, ["a"]),
            ({"op": "decode", "ids": [[1]], "skip_special_tokens": False}, ["a"]),
        ]:
            assert list(session.ask(request).values()) == [answers]
    finally:
        session.close()


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("{'id': id, 'protocol': 1}", "`name` and `version`"),
        ("{'id': id, 'name': 'x'}", "`protocol` is None"),
        ("{'id': str(id), 'protocol': 1, 'formats': []}", "the reply's id is '1'"),
    ],
)
def test_a_malformed_hello_is_reported_with_no_wait_for_the_timeout(reply, problem):
    loop = f"for id, _ in enumerate(sys.stdin, 1): print(json.dumps({reply}), flush=True)"
    session = session_with("-c", f"import json, sys\n{loop}")
    with pytest.raises(AdapterError, match=f"^malformed: {problem}"):
        session.start()
    session.close()

"""Several requests are on their way at once, and each answer or failure finds its own."""

import sys
import time
from contextlib import closing

import pytest

from tokcert.protocol.batches import Batches
from tokcert.protocol.operations import ENCODE
from tokcert.protocol.process import Process
from tokcert.protocol.replies import AdapterError
from tokcert.protocol.session import Limits, Session

PRELUDE = """
import json, os, sys, time
def reply(line):
    request = json.loads(line)
    texts, answer = request.get("texts", [request.get("path")]), {"id": request["id"]}
    if request["op"] == "hello":
        answer |= {"protocol": 1, "name": "lengths", "version": "1", "formats": ["vocab_txt"]}
    elif "crash" in texts:
        os._exit(1)
    elif "hang" in texts:
        time.sleep(600)
    elif "error" in texts:
        answer["error"] = "no"
    elif request["op"] == "load":
        open(request["path"], "a").write("loaded ")
    elif "malformed" in texts:
        answer["ids"] = []
    else:
        answer["ids"] = [[len(text)] for text in texts]
    print(json.dumps(answer), flush=True)
"""
IN_TURN = "for line in sys.stdin: reply(line)"
# It never answers unless it has a second request.
IN_SWAPPED_PAIRS = """
reply(input())
for first in sys.stdin:
    reply(input())
    reply(first)
"""
WITH_A_NEW_READER_FOR_EACH_LINE = """
while True:
    time.sleep(0.05)
    reply(open(0, closefd=False).readline())
"""
CRASHING_AT_ITS_FIFTH_REQUEST = """
for count, line in enumerate(sys.stdin):
    os._exit(1) if count == 5 else reply(line)
"""


def session_of(loop, timeout=60):
    command = [sys.executable, "-c", PRELUDE + loop]
    return closing(Session(lambda: Process(command), Limits(timeout)))


def answers_of(loop, batches, timeout=60):
    with session_of(loop, timeout) as session:
        session.start()
        queue = Batches(session)
        for texts in batches:
            queue.submit(ENCODE.request(texts))
        return [queue.collect() for _ in batches]


def trouble_in(answers):
    return {(n, at): one.kind for n, some in enumerate(answers) for at, one in some.errors.items()}


def test_the_next_request_is_written_before_the_reply_and_replies_may_cross():
    answers = answers_of(IN_SWAPPED_PAIRS, [["a" * n] for n in range(4)])
    assert [one.columns["ids"] for one in answers] == [[[n]] for n in range(4)]


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize(
    ("word", "kind"),
    [
        *((word, word) for word in ("crash", "error", "malformed")),
        pytest.param("hang", "timeout", marks=pytest.mark.slow),
    ],
)
def test_trouble_is_put_down_to_its_own_input(word, kind, size):
    batches = [["a" * n] * size for n in range(30)]
    batches[3][-1] = batches[5][0] = word
    answers = answers_of(IN_TURN, batches, timeout=2 if word == "hang" else 60)
    assert trouble_in(answers) == {(3, size - 1): kind, (5, 0): kind}
    expected = [[None if text == word else [len(text)] for text in texts] for texts in batches]
    assert [one.columns["ids"] for one in answers] == expected


@pytest.mark.parametrize("length", [1, 6000], ids=["a lost line", "half a line"])
@pytest.mark.slow
def test_an_adapter_that_loses_what_it_read_ahead_is_not_blamed(length):
    answers = answers_of(WITH_A_NEW_READER_FOR_EACH_LINE, [["a" * length]] * 4, timeout=2)
    assert [one.columns["ids"] for one in answers] == [[[length]]] * 4
    assert trouble_in(answers) == {}


def test_a_crash_that_only_history_causes_still_fails():
    answers = answers_of(CRASHING_AT_ITS_FIFTH_REQUEST, [["a"]] * 5)
    assert trouble_in(answers) == {(4, 0): "crash"}
    assert answers[4].errors[0].message.startswith("after earlier requests")


def load_of(path):
    return {"op": "load", "format": "vocab_txt", "path": str(path)}


def test_a_load_that_is_begun_is_sent_at_once_and_only_once(tmp_path):
    mark = tmp_path / "mark"
    with session_of(IN_TURN) as session:
        session.begin_load(load_of(mark))
        for _ in range(6000):
            if mark.exists():
                break
            time.sleep(0.01)
        assert mark.exists()
        session.begin_load(load_of(mark))
        session.load(load_of(mark))
        assert session.ask(ENCODE.request(["ab"])) == {"ids": [[2]]}
    assert mark.read_text() == "loaded "


@pytest.mark.parametrize("trouble", ["error", "crash"])
def test_the_trouble_of_a_begun_load_is_its_own(tmp_path, trouble):
    with session_of(IN_TURN) as session:
        session.begin_load(load_of(trouble))
        session.load(load_of(tmp_path / "mark"))
        assert session.ask(ENCODE.request(["ab"])) == {"ids": [[2]]}
        session.begin_load(load_of(trouble))
        with pytest.raises(AdapterError) as raised:
            session.load(load_of(trouble))
    assert raised.value.kind == trouble

"""Whatever goes wrong, through each kind of adapter, every check ends in one way, and exit 0
follows ADR 0256. What should be counted is worked out here from the lapses alone."""

import json
import os
import signal
import threading
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from random import Random

import pytest
from running import Hosted
from stand_in_servers import DROP, serving
from toy import Toy

from tokcert.checks import Checks
from tokcert.engines.address import Address
from tokcert.engines.routes import ROUTES
from tokcert.engines.server import Server
from tokcert.judging.conclusion import EXIT_CODES
from tokcert.judging.outcomes import WITHOUT_CHECKS, Reason
from tokcert.judging.plan import Selection
from tokcert.pipeline import certify
from tokcert.protocol.launching import python_command
from tokcert.protocol.process import Process
from tokcert.protocol.session import Subject
from tokcert.reports.certificate import report_json
from tokcert.reports.reading import read_report
from tokcert.suite.suite import Suite

SEEDS = range(32)
TEXTS = ["x" * size for size in range(5, 17)]
# The toy suite has these on two models, with "c" and "long", and one sweep of eight.
PLANNED = 2 * (len(TEXTS) + 2) + 8
LAPSES = {
    "command": ["wrong", "decline", "error", "crash", "interrupt"],
    "class": ["wrong", "decline", "error", "crash", "interrupt"],
    "in process": ["wrong", "decline", "error"],
    "server": ["wrong", "decline", "error", "drop once", "down", "interrupt"],
}
ANSWERS = {
    "wrong": [2],
    "decline": {"unsupported": "No."},
    "too long": {"unsupported": "Too long."},
    "error": {"error": "No."},
}
CLASS = """
import json, os, signal, time
class Port:
    def hello(self):
        return {"name": "toy", "version": "1", "formats": ["vocab_txt"]}
    def load(self, **request):
        pass
    def encode(self, texts, **request):
        answers = [LAPSES.get(text, [1]) for text in texts]
        if "crash" in answers:
            os._exit(1)
        if "interrupt" in answers:
            os.kill(os.getppid(), signal.SIGINT)
            time.sleep(60)
        return next((one for one in answers if type(one) is dict), answers)
"""


def draw(kind, seed):
    """Some draws have no lapse but a length limit, so that they may pass."""
    random = Random(f"{kind} {seed}")
    lapses = dict.fromkeys(TEXTS[random.choice([3, 8, 99, 99]) :], "too long")
    for at in range([0, 1, 0, 2, 3][seed % 5]):
        kinds = [*LAPSES[kind], "too long"]
        lapses[random.choice(TEXTS)] = random.choice(kinds) if at else kinds[seed % len(kinds)]
    # A second Ctrl-C ends the run without its report.
    return lapses, 1 if "interrupt" in lapses.values() else random.choice([1, 2])


@contextmanager
def connecting(kind, toy, lapses):
    answers = {text: ANSWERS.get(lapse, lapse) for text, lapse in lapses.items()}
    source = f"LAPSES = {answers!r}{CLASS}"
    if kind == "command":
        toy.lapses.write_text(json.dumps({"texts": answers}))
        yield partial(Process, toy.adapter)
    elif kind == "class":
        (toy.folder / "port.py").write_text(source)
        yield partial(Process, python_command(f"{toy.folder / 'port.py'}:Port"))
    elif kind == "in process":
        exec(source, names := {})
        yield lambda: Hosted(names["Port"]())
    else:
        ended = threading.Event()
        with serving(partial(serve, lapses, Counter(), ended)) as server:
            route = replace(ROUTES[1], format="vocab_txt")
            yield Server(Address.parse(server.url), route, None).connect
            ended.set()


def serve(lapses, tries, ended, body, tokenizer):
    text = body["prompt"]
    lapse, tries[text] = lapses.get(text), tries[text] + 1
    if lapse == "interrupt":
        os.kill(os.getpid(), signal.SIGINT)
        ended.wait()
    if lapse == "down" or (lapse == "drop once" and tries[text] == 1):
        return DROP, {}
    status = {"decline": 400, "too long": 413, "error": 500}.get(lapse, 200)
    return status, {"tokens": [2 if lapse == "wrong" else 1]}


def expected_endings(kind, lapses):
    """Of a run that is not stopped."""
    answered = [text for text in TEXTS if lapses.get(text) in (None, "wrong", "drop once")]
    long = [text for text in lapses if lapses[text] == "too long"]
    is_limit = long and min(map(len, long)) > max(map(len, answered), default=0)
    refused = "refused_text" if kind == "server" else "failed"
    ending_of = {
        "drop once": "passed",
        "decline": refused,
        "too long": "too_long" if is_limit else refused,
        "error": "server_error" if kind == "server" else "failed",
    }
    endings = Counter(ending_of.get(lapse, "failed") for lapse in [*lapses.values()] * 2)
    return endings + Counter(passed=PLANNED - 2 * len(lapses))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", LAPSES)
def test_every_check_is_accounted_for(tmp_path, monkeypatch, kind, seed):
    monkeypatch.setattr("tokcert.engines.http.PAUSES", (0, 0))
    toy, (lapses, jobs) = Toy(tmp_path), draw(kind, seed)
    toy.write_suite(first=TEXTS)
    with connecting(kind, toy, lapses) as connect:
        report = certify(Checks(Suite(toy.oracles), Selection()), Subject(connect, jobs=jobs))

    summary, code = report["summary"], EXIT_CODES[report["verdict"]["result"]]
    endings = Counter(passed=summary["passed"], failed=summary["failed"])
    for row in report["not_checked"]:
        endings[row["reason"]] += 0 if Reason(row["reason"]) in WITHOUT_CHECKS else row["count"]
    assert min(endings.values()) >= 0
    assert endings.total() == sum(summary.values()) == PLANNED
    (tmp_path / "report.json").write_text(report_json(report))
    assert read_report(tmp_path / "report.json")["summary"] == summary

    if {"interrupt", "down"} & set(lapses.values()):
        assert (code != 0, report["verdict"]["stopped"], endings["stopped"] > 0) == (True,) * 3
        return
    expected = expected_endings(kind, lapses)
    assert +endings == expected
    assert code == (
        1 if expected["failed"] else 0 if expected.keys() <= {"passed", "too_long"} else 3
    )
    assert bool(report["verdict"]["length_limit"]) == ("too_long" in expected)


@pytest.mark.parametrize("kind", LAPSES)
def test_the_draws_have_every_lapse_and_some_passes(kind):
    draws = [set(draw(kind, seed)[0].values()) for seed in SEEDS]
    assert set().union(*draws) == {*LAPSES[kind], "too long"}
    assert set() in draws and {"too long"} in draws

"""An adapter that declares all that release 0.1.0 had is sent nothing that came later."""

from running import shared_suite

from tokcert.judging.plan import Selection, plan
from tokcert.judging.results import Results
from tokcert.judging.runner import Runner
from tokcert.protocol.batches import Answers
from tokcert.protocol.replies import AdapterError, Implementation
from tokcert.protocol.session import Limits

FORMATS = ["vocab_txt", "vocab_merges", "sentencepiece", "tokenizer_json"]
WANTS = ["tokens", "type_ids", "attention_mask", "offsets"]
FEATURES = [*WANTS, "added_tokens", "special_tokens", "pairs", "decode", "lone_surrogates"]
KEYS = {
    "encode": {"op", "texts", "add_special_tokens", "pairs", "want"},
    "decode": {"op", "ids", "skip_special_tokens"},
}


class Spy:
    """In the place of a session and its batches. It answers nothing."""

    has_room = True

    def __init__(self):
        self.sent, self.limits = [], Limits()

    def load(self, request):
        self.format = request["format"]

    def submit(self, request):
        self.sent.append((self.format, request))

    def collect(self):
        return Answers({"ids": []}, {0: AdapterError("error", "")})

    ask = submit

    def begin_case(self, **settings):
        pass

    withdraw = begin_case


def test_every_request_is_one_that_the_release_could_send(monkeypatch):
    monkeypatch.setattr("tokcert.judging.runner.Batches", lambda session: session)
    suite, spy = shared_suite(whole=True), Spy()
    selection = Selection(sweep="none", select=[c for c in suite.cases if not suite.is_bulk(c)])
    runner = Runner(suite, Implementation("old", "1", FORMATS, FEATURES), selection)
    for task in plan(suite, selection):
        runner.run_task(task, spy, Results())
    assert {name for name, _ in spy.sent} == set(FORMATS)
    for name, request in spy.sent:
        assert request.keys() <= KEYS[request["op"]]
        assert set(request.get("want", ())) <= set(WANTS)
        assert name == "tokenizer_json" or not request.get("add_special_tokens")

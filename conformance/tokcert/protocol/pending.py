"""Telling a request's reply from log lines that look like one.

`{"id":2,"ok":true}` may be the reply to `load`, or a log line before it. Such a line is held in
doubt. If no clear reply follows, the runner sends a `hello` as a probe. An adapter answers in
order, so once the probe is answered, the reply was among the doubtful lines.
"""

from collections.abc import Set
from dataclasses import dataclass

from tokcert.protocol.operations import OPERATIONS, Message
from tokcert.protocol.replies import REFUSALS, AdapterError, answer_keys, parse_line, wrong_id


@dataclass
class PendingRequest:
    request: Message
    """As it was sent, with its id."""
    earlier_probes: Set[int] = frozenset()
    """Their replies may still be on the way."""
    probe_id: int | None = None
    doubtful: Message | AdapterError | None = None
    """The likeliest reply so far, or what is wrong with it."""

    def read(self, line: bytes) -> Message | AdapterError | None:
        """The reply or what is wrong with it, once this line of stdout settles that."""
        message = parse_line(line)
        if not isinstance(message, dict):
            return message
        line_id = message.get("id") if type(message.get("id")) in (int, float) else None
        is_whole_line = line.lstrip().startswith(b"{")
        if line_id == self.request["id"]:
            if self._is_clear_reply(message, is_whole_line=is_whole_line):
                return message
            if _refuses(message) or not _refuses(self.doubtful):
                self.doubtful = message
        elif line_id in self.earlier_probes:
            return None
        elif self._answers_probe(message):
            return self.doubtful
        elif self.doubtful is None and is_whole_line and _looks_like_a_reply(message):
            self.doubtful = wrong_id(message)
        return None

    def _is_clear_reply(self, message: Message, *, is_whole_line: bool) -> bool:
        if "op" in message:  # What it repeats of the request says nothing.
            message = {key: one for key, one in message.items() if one != self.request.get(key)}
        op = self.request["op"]
        if op == "hello" and _is_hello_reply(message):
            return True
        if op in OPERATIONS and isinstance(message.get(OPERATIONS[op].output.reply_key), list):
            return True
        # Go and Java write the fields that they did not set too.
        filled = {key for key, value in message.items() if value}
        if not is_whole_line or "id" not in filled or filled - {"id", *REFUSALS}:
            return False
        return op == "load" or _refuses(message)

    def _answers_probe(self, message: Message) -> bool:
        """An adapter that gets ids wrong gets the probe's wrong too, so its shape counts."""
        if self.probe_id is None:
            return False
        if message.get("id") == self.probe_id and _refuses(message):
            return True
        # Where even `hello` has no clear reply, the probe will have none either.
        if self.request["op"] == "hello" and message.get("id") == self.probe_id:
            return message != self.request | {"id": self.probe_id}
        return _is_hello_reply(message)


def _is_hello_reply(message: Message) -> bool:
    return bool(message.get("formats") or (message.get("protocol") and "op" not in message))


def _refuses(message: Message | AdapterError | None) -> bool:
    return isinstance(message, dict) and any(map(message.get, REFUSALS))


def _looks_like_a_reply(message: Message) -> bool:
    has_answer = message.keys() & {*answer_keys(), "formats", "unsupported"}
    return bool(has_answer) or message.keys() in ({"id"}, {"id", "error"})

"""The reference, with the habits that its arguments name. None of them makes it wrong."""

import json
import sys
import time

from tokcert.protocol.host import answer
from tokcert_reference.adapter import ReferenceAdapter

HABITS = sys.argv[1:]
UNSET_FIELDS = {
    "empty": {"error": "", "unsupported": "", "ids": None, "protocol": 0},
    "null": {"error": None, "unsupported": False},
    "extra": {"ok": True},
}


def say(message, before=""):
    print(before + json.dumps(message), flush=True)


adapter = ReferenceAdapter()
for line in sys.stdin:
    request = json.loads(line)
    own_id = {"id": request["id"]}
    if "echo" in HABITS:
        say(request)
        say(request, "received ")
    if "log" in HABITS:
        say(own_id, "working on ")
        say(own_id | {"level": "warn", "error": "the cache is cold", "ids": 3})
    if "info" in HABITS:
        say(own_id | {"level": "info", "op": request["op"]})
    if "slow" in HABITS:
        time.sleep(0.06)
    reply = own_id | answer(adapter, request)
    for habit in HABITS:
        reply = UNSET_FIELDS.get(habit, {}) | reply
    if "merged" in HABITS:
        reply = request | reply
    if "twice" in HABITS:
        say(reply, "sending ")
        time.sleep(0.01)
    say(reply)

"""An adapter for the toy suite, where every text is [1]. A JSON file lists its lapses."""

import json
import os
import signal
import sys
from pathlib import Path

LAPSES = json.loads(Path(sys.argv[1]).read_text())
WRONG = LAPSES.get("texts", {})
for first, last, ids in LAPSES.get("ranges", ()):
    WRONG |= {f"a{chr(point)}b": ids for point in range(first, last + 1)}


def reply_to(request):
    if request["op"] == "hello":
        name = LAPSES.get("name", "toy")
        print(name, file=sys.stderr)
        formats = LAPSES.get("formats", ["vocab_txt"])
        return {"protocol": 1, "name": name, "version": "1", "formats": formats}
    if request["op"] == "load":
        return LAPSES.get("loads", {}).get(request["model"], {})
    with Path(sys.argv[1]).with_suffix(".log").open("a") as log:
        print(len(request["texts"]), file=log)
    answers = [WRONG.get(text, [1]) for text in request["texts"]]
    if "crash" in answers:
        os._exit(1)
    if "interrupt" in answers:
        os.kill(os.getppid(), signal.SIGINT)
        sys.stdin.read()
    return next((one for one in answers if type(one) is dict), {"ids": answers})


for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"id": request["id"], "features": []} | reply_to(request)), flush=True)

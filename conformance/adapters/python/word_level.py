"""For libraries that have no WordLevel model, and only say that they cannot parse the file."""

import json
from pathlib import Path


def decline_word_level(path):
    try:
        model = json.loads(Path(path).read_bytes())["model"]
    except (ValueError, KeyError):
        return
    # Older files give no type.
    if model.keys() - {"type"} == {"vocab", "unk_token"}:
        raise NotImplementedError("it has no WordLevel model")

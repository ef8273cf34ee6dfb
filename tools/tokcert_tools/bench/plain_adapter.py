"""An adapter as a user would write it, on the standard `json`. It may keep its requests."""

import json
import os
import sys
from pathlib import Path

from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter


def main() -> None:
    adapter = TokenizersAdapter()
    with Path(sys.argv[1] if sys.argv[1:] else os.devnull).open("a", encoding="ascii") as copy:
        for line in sys.stdin:
            copy.write(line)
            request = json.loads(line)
            reply, op = {"id": request.pop("id")}, request.pop("op")
            if op == "hello":
                reply |= adapter.hello() | {"protocol": 1, "features": []}
            elif op == "load":
                adapter.load(**request)
            else:
                reply |= adapter.encode(**request)
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()

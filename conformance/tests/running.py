"""Running the command as a user does."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tokcert.storage.schemas import validate

TOKCERT = [sys.executable, "-m", "tokcert_tools"]
HERE = Path(__file__).parent


@dataclass
class Outcome:
    code: int
    out: str
    err: str
    report: dict | None


def tokcert(*arguments, **options):
    done = subprocess.run(
        [*TOKCERT, *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    return Outcome(done.returncode, done.stdout, done.stderr, None)


def certify(folder, *arguments, **options):
    """`tokcert run`, with its JSON report, which must fit the schema."""
    path = folder / "report.json"
    path.unlink(missing_ok=True)
    outcome = tokcert("run", "--json", path, *arguments, **options)
    if path.exists():
        outcome.report = json.loads(path.read_text())
        validate(outcome.report, "report", path)
    return outcome


def broken(behaviour, *arguments):
    return ["--", sys.executable, HERE / "broken_adapter.py", behaviour, *arguments]

"""Running the command as a user does."""

import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tokcert.judging.plan import Selection, plan
from tokcert.storage.bundled import bundled
from tokcert.storage.schemas import validate
from tokcert.suite.suite import Suite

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


@cache
def _without_bulk():
    scratch = tempfile.TemporaryDirectory()
    folder = shutil.copytree(bundled("oracles"), Path(scratch.name, "oracles"))
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["cases"] = {key: one for key, one in manifest["cases"].items() if not one.get("bulk")}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    tasks = plan(Suite(folder), Selection())
    left = {batch.slot.profile for task in tasks for batch in task.batches}
    manifest["profiles"] = [name for name in manifest["profiles"] if name in left]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder, scratch


def certify(folder, *arguments, whole=False, **options):
    """`tokcert run`, with its JSON report, which must fit the schema.

    Unless `whole`, the bundled oracles come without their bulk cases, which take most of the time.
    """
    if not (whole or {"--oracles", "--model"} & set(arguments)):
        arguments = ("--oracles", _without_bulk()[0], *arguments)
    path = folder / "report.json"
    path.unlink(missing_ok=True)
    outcome = tokcert("run", "--json", path, *arguments, **options)
    if path.exists():
        outcome.report = json.loads(path.read_text())
        validate(outcome.report, "report", path)
    return outcome


def broken(behaviour, *arguments):
    return ["--", sys.executable, HERE / "broken_adapter.py", behaviour, *arguments]

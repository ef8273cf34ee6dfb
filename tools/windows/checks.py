"""What `make windows` tries, in an empty folder, under Windows' Python."""

import json
import subprocess
import sys
import time
from pathlib import Path

import psutil

TOKCERT = [sys.executable, "-m", "tokcert_tools"]
BROKEN = [sys.executable, str(Path(__file__).parents[2] / "conformance/tests/broken_adapter.py")]


def tokcert(code: int, *arguments: str) -> str:
    done = subprocess.run([*TOKCERT, *arguments], capture_output=True, text=True, input="")
    assert done.returncode == code, (arguments, done.returncode, done.stdout, done.stderr)
    return done.stdout


def report(name: str) -> dict:
    return json.loads(Path(name).read_bytes())


def the_main_job() -> None:
    tokcert(0, "run", "reference", "--profile", "bert", "--jobs", "2", "--json", "a.json")
    assert report("a.json")["profiles"]["bert"] == "certified"


def init_and_a_cmd_launcher() -> None:
    assert 'cd "' in tokcert(0, "init", "python", "my adapter")
    launcher = f'@"{sys.executable}" -m tokcert_tools serve "my adapter\\adapter.py:Adapter"\n'
    Path("launch me.cmd").write_text(launcher)
    tokcert(1, "run", "--select", "prose/english", "--json", "b.json", "--", "launch me")
    rerun = report("b.json")["findings"][0]["rerun"]
    assert rerun.endswith('-- "launch me"'), rerun
    again = subprocess.list2cmdline(TOKCERT) + rerun.removeprefix("tokcert")
    assert subprocess.run(again, capture_output=True, input=b"").returncode == 1


def matrix_with_a_pattern() -> None:
    table = tokcert(0, "matrix", "*.json")
    assert "reference" in table
    assert "my-tokenizer" in table


def adapters_that_crash_and_hang() -> None:
    for behaviour, trouble in (("orphan", "crash"), ("hang-with-child", "timeout")):
        options = [
            "--select",
            "bert/unassigned-kept",
            "--fail-fast",
            "--timeout",
            "5",
            "--json",
            "broken.report",
        ]
        tokcert(1, "run", *options, "--profile", "bert", "--", *BROKEN, behaviour, behaviour)
        assert report("broken.report")["findings"][0]["example"]["trouble"].startswith(trouble)
        time.sleep(1)
        left = set(map(int, Path(behaviour).read_text().split())) & set(psutil.pids())
        assert not left, left


for check in (
    the_main_job,
    init_and_a_cmd_launcher,
    matrix_with_a_pattern,
    adapters_that_crash_and_hang,
):
    check()
    print("ok", check.__name__, flush=True)

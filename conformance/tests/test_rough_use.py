"""Closed pipes, full disks, kills and odd paths."""

import json
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest
from running import HERE, TOKCERT, broken, tokcert

from tokcert.console.commands import posix_word, windows_word
from tokcert_tools.cli import main

PASSING = ["run", "reference", "--profile", "bert", "--select", "bert/sigma-*"]
COMPARING = [
    "compare",
    "--model",
    str(HERE.parents[1] / "tools/tests/released_0_1_0/mine/vocab.txt"),
    "--lowercase",
    "--format",
    "vocab_txt",
    "--fuzz",
    "20",
    "tokenizers",
]


@pytest.mark.parametrize("arguments", [PASSING, COMPARING])
@pytest.mark.parametrize(
    ("redirection", "code"),
    [("2>&1 | true", 0), (">&- 2>&-", 0), ("> /dev/full", 2), ("2> /dev/full", 0)],
)
@pytest.mark.slow
def test_a_report_outlives_its_readers(tmp_path, arguments, redirection, code):
    command = shlex.join([*TOKCERT, *arguments, "--json", str(tmp_path / "report.json")])
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", f"{command} {redirection}"], capture_output=True
    )
    assert (done.returncode, b"No space left" in done.stderr) == (code, bool(code))
    assert json.loads((tmp_path / "report.json").read_bytes())["interrupted"] is False


@pytest.mark.parametrize(
    "arguments",
    [[*PASSING, "--known-failures"], [*COMPARING, "--corpus"]],
)
def test_a_file_in_an_unreadable_folder_is_named(tmp_path, monkeypatch, capsys, arguments):
    """Root may read any folder, so the refusal is played."""
    locked, stat = tmp_path / "locked/file", os.stat

    def refusing(path, *rest, **options):
        if str(path) == str(locked):
            raise PermissionError(13, "Permission denied", str(path))
        return stat(path, *rest, **options)

    monkeypatch.setattr(os, "stat", refusing)
    monkeypatch.setattr(Path, "stat", refusing)
    assert main([*arguments, str(locked)]) == 2
    assert str(locked) in capsys.readouterr().err


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGKILL])
@pytest.mark.parametrize("command", ["run", "generate"])
@pytest.mark.slow
def test_nothing_is_left_running(tmp_path, command, stop):
    pids = tmp_path / "pids"
    arguments = broken("hang-with-child", pids)
    if command == "generate":
        arguments = [
            "--spec",
            HERE.parents[1] / "spec",
            "--select",
            "state/*",
            "--out",
            tmp_path / "out",
        ]
    runner = subprocess.Popen(
        [*TOKCERT, command, *arguments],
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    )
    parent = psutil.Process(runner.pid)
    if command == "run":
        until(lambda: pids.exists() and pids.read_text())
    else:
        until(lambda: any(child.cpu_times().user > 1 for child in parent.children()))
    descendants = parent.children(recursive=True)
    runner.send_signal(stop)
    runner.wait()
    assert len(descendants) >= 3
    until(lambda: all(map(has_ended, descendants)))


@pytest.mark.parametrize("name", ["cafe\u0301 हिन्दी עברית", "it's\x1b[2J\u202e"])
@pytest.mark.slow
def test_the_rerun_can_be_pasted(tmp_path, name):
    adapter = tmp_path / name / "adapter.py"
    adapter.parent.mkdir()
    adapter.write_bytes((HERE / "wrong_tokenizers.py").read_bytes())
    arguments = [
        "--select",
        "bert/unassigned-kept",
        "--timeout",
        "45",
        f"{adapter}:DropsUnassigned",
    ]
    shown = tokcert("run", *arguments).out
    rerun = next(line for line in shown.splitlines() if line.startswith("  rerun")).split(None, 2)[
        2
    ]
    assert "--timeout=45" in rerun
    assert not {"\x1b", "\u202e"} & set(shown)
    assert (
        subprocess.run(f"{shlex.join(TOKCERT)} {rerun}", shell=True, capture_output=True).returncode
        == 1
    )


@pytest.mark.parametrize("word", ["", "a b", "\t", "a\nb", "$(x)\x7f'", "\udcff"])
def test_a_word_comes_through_the_shell(word):
    done = subprocess.run(["bash", "-c", f"printf %s {posix_word(word)}"], capture_output=True)
    assert done.stdout == os.fsencode(word)


def test_windows_gets_double_quotes():
    words = ["C:\\a\\b.py:A", "bert/*", "a b\\", 'say "x"', "a&b", ""]
    quoted = ["C:\\a\\b.py:A", '"bert/*"', '"a b\\\\"', '"say \\"x\\""', '"a&b"', '""']
    assert list(map(windows_word, words)) == quoted


def test_matrix_expands_a_pattern_itself(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.json").write_bytes(
            (HERE.parents[1] / "tools/tests/stored_v1/report.json").read_bytes()
        )
    assert (
        tokcert("matrix", tmp_path / "*.json").out
        == tokcert("matrix", *sorted(tmp_path.iterdir())).out
        != ""
    )

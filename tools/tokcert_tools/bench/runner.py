"""What the runner and the protocol add to the tokenizer's own time."""

import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tokcert import sweep
from tokcert.oracle import Group
from tokcert.suite import Suite
from tokcert_generator.upstream.pin import authority
from tokcert_generator.upstream.tokenizers_adapter import TokenizersAdapter

Row = tuple[str, str, str, str]

# The runner's own peak, without its adapter's, which the operating system would count in.
_MEASURED_COMMAND = """
import re, sys
from tokcert_tools.cli import main
code = main()
print(code, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


class WrongAdapter(TokenizersAdapter):
    def encode(self, **request: Any) -> dict[str, Any]:
        return {"ids": [[0, *ids[1:]] for ids in super().encode(**request)["ids"]]}


@dataclass(frozen=True)
class Cost:
    seconds: float = 0
    megabytes: float = 0

    def __add__(self, later: "Cost") -> "Cost":
        return Cost(self.seconds + later.seconds, max(self.megabytes, later.megabytes))


def sweep_rows() -> Iterator[Row]:
    """Profile by profile, so that a drift in the machine's speed falls on both sides."""
    suite, bare = Suite(), 0.0
    one, two, wrong = Cost(), Cost(), Cost()
    by_profile = _sweeps(suite)
    for profile, groups in by_profile.items():
        arguments = ["--sweep=full", f"--profile={profile}"]
        arguments += (f"--select={group.case}" for group in groups)
        two += _run("tokenizers", "--jobs=2", *arguments)
        bare += sum(_bare_loop(suite, group.model, group.context) for group in groups)
        one += _run("tokenizers", *arguments)
        wrong += _run(f"{__name__}:WrongAdapter", *arguments, expected_code=1)
    work = f"{sum(map(len, by_profile.values()))} full sweeps"
    loop = f"a bare loop, {bare:.0f} s"
    yield f"{work}, `--jobs 1`, {one.seconds:.0f} s", loop, f"{one.seconds / bare:.2f}", "≤ 1.3"
    yield f"{work}, `--jobs 2`, {two.seconds:.0f} s", loop, f"{two.seconds / bare:.2f}", "≤ 0.9"
    for unit, failing, passing in (
        ("s", wrong.seconds, one.seconds),
        ("MB", wrong.megabytes, one.megabytes),
    ):
        beside = f"passing, {passing:.0f} {unit}"
        yield f"{work}, failing, {failing:.0f} {unit}", beside, f"{failing / passing:.2f}", "≤ 1.5"


def _sweeps(suite: Suite) -> dict[str, list[Group]]:
    """Those that `tokenizers` answers, by profile."""
    by_profile = defaultdict(list)
    for model in suite.models.values():
        for group in suite.groups(model):
            if group.op == "sweep" and authority(model.format) == "tokenizers":
                by_profile[model.profile].append(group)
    return by_profile


def default_run_rows() -> Iterator[Row]:
    default, full = _run("tokenizers"), _run("tokenizers", "--sweep=full")
    ratio = f"{default.seconds / full.seconds:.3f}"
    yield (
        f"The default run, {default.seconds:.1f} s",
        f"`--sweep full`, {full.seconds:.0f} s",
        ratio,
        "≤ 0.1",
    )
    yield (
        f"The runner's peak in that full run, {full.megabytes:.0f} MB",
        "300 MB",
        f"{full.megabytes / 300:.2f}",
        "≤ 1",
    )


def _bare_loop(suite: Suite, key: str, context: str) -> float:
    """Only the calls are timed: not loading, and not making the texts."""
    adapter = TokenizersAdapter()
    request = suite.models[key].load_request(suite.folder)
    adapter.load(**{name: value for name, value in request.items() if name != "op"})
    encode, seconds = adapter.tokenizer.encode, 0.0
    for block in sweep.blocks():
        texts = sweep.fill(context, block)
        start = time.perf_counter()
        for text in texts:
            _ = encode(text, add_special_tokens=False).ids
        seconds += time.perf_counter() - start
    return seconds


def _run(*arguments: str, expected_code: int = 0) -> Cost:
    start = time.perf_counter()
    command = [sys.executable, "-c", _MEASURED_COMMAND, "run", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    seconds = time.perf_counter() - start
    code, kilobytes = map(int, done.stdout.splitlines()[-1].split())
    if code != expected_code:
        raise SystemExit(f"The run ended with {code}:\n{done.stdout}{done.stderr}")
    return Cost(seconds, kilobytes / 1024)

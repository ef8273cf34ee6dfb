"""What the runner and the protocol add to the tokenizer's own time."""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tokcert.suite import sweeps
from tokcert.suite.groups import Group
from tokcert.suite.suite import Suite
from tokcert_generator.authorities.authority import TOKENIZERS
from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter
from tokcert_tools.bench.costs import Row, row

_ROUNDS = 3
_ROUNDS_OF_DIAGNOSIS = 9  # Its ratio is near its target, and one round moves by a fifth.
_FAILING = f"{__package__}.failing_adapters"
# The runner's own peak, without its adapter's, which the operating system would count in.
_MEASURED_COMMAND = """
import re, sys
from tokcert_tools.cli import main
code = main()
print(code, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def sweep_rows() -> Iterator[Row]:
    """Profile by profile, so that a drift in the machine's speed falls on both sides."""
    suite = Suite()
    bare = two = 0.0
    by_profile = _sweeps(suite)
    for profile, groups in by_profile.items():
        arguments = ["--sweep=full", f"--profile={profile}"]
        arguments += (f"--select={group.case}" for group in groups)
        two += _run("tokenizers", "--jobs=2", *arguments).seconds
        bare += sum(_bare_loop(suite, group.model, group.context) for group in groups)
    work = f"{sum(map(len, by_profile.values()))} full sweeps, two jobs"
    yield row(work, two, "a bare loop", bare, "s", 0.65)


def _sweeps(suite: Suite) -> dict[str, list[Group]]:
    """Those that `tokenizers` answers, by profile."""
    by_profile = defaultdict(list)
    for model in suite.models.values():
        for group in suite.groups(model):
            if group.is_sweep and model.format in TOKENIZERS.formats:
                by_profile[model.profile].append(group)
    return by_profile


def replay_rows() -> Iterator[Row]:
    """Beside the same adapter, fed the same requests from a file."""
    sweeps = [f"--select={group.case}" for group in _sweeps(Suite())["bert"]]
    plain = [sys.executable, "-m", f"{__package__}.plain_adapter"]
    stock = (f"--profile={name}" for name in ("bert", "gpt2", "json-wordpiece", "json-bpe"))
    for work, arguments, target in (
        ("BERT's full sweeps", ["--sweep=full", "--profile=bert", *sweeps], 1.15),
        ("The default run of four profiles", list(stock), 1.2),
    ):
        run, alone = _with_median_ratio([_run_and_replay(arguments, plain) for _ in range(_ROUNDS)])
        yield row(work, run, "the adapter alone", alone, "s", target)


def _with_median_ratio(rounds: list[tuple[float, float]]) -> tuple[float, float]:
    return sorted(rounds, key=lambda both: both[0] / both[1])[len(rounds) // 2]


def _run_and_replay(arguments: list[str], adapter: list[str]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        requests = Path(scratch, "requests")
        run = _run(*arguments, "--", *adapter, str(requests)).seconds
        start = time.perf_counter()
        with requests.open("rb") as feed:
            command = [*adapter, str(Path(scratch, "again"))]
            subprocess.run(command, stdin=feed, stdout=subprocess.DEVNULL, check=True)
        return run, time.perf_counter() - start


def peak_rows() -> Iterator[Row]:
    wrong = _run(f"{_FAILING}:WrongAdapter", "--sweep=full", expected_code=1)
    work = "The runner's peak in a full run that fails everything"
    yield row(work, wrong.megabytes, "the limit", 300, "MB", 1)


def diagnosis_rows() -> Iterator[Row]:
    """With a port that fails everything, and with one that fails a little on every model."""
    everything, little = [], []
    for _ in range(_ROUNDS_OF_DIAGNOSIS):
        # The passing run is in the middle, so that it is next to both as the machine drifts.
        wrong = _run(f"{_FAILING}:WrongAdapter", expected_code=1).seconds
        passing = _run("tokenizers").seconds
        everything.append((wrong, passing))
        little.append((_run(f"{_FAILING}:AdapterWithOneBug", expected_code=1).seconds, passing))
    for work, rounds in (("everything", everything), ("a little", little)):
        failing, passing = _with_median_ratio(rounds)
        yield row(f"A default run that fails {work}", failing, "a passing one", passing, "s", 1.3)


def _bare_loop(suite: Suite, key: str, context: str) -> float:
    """Only the calls are timed: not loading, and not making the texts."""
    adapter = TokenizersAdapter()
    request = suite.models[key].load_request(suite.folder)
    adapter.load(**{name: value for name, value in request.items() if name != "op"})
    encode, seconds = adapter.tokenizer.encode, 0.0
    for block in sweeps.blocks():
        texts = sweeps.fill(context, block)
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

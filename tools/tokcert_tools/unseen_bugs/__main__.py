"""`python -m tokcert_tools.unseen_bugs`: runs tokcert on each bug, and scores its findings."""

import argparse
import inspect
import json
import runpy
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from tokcert.console.exit_codes import FAILED
from tokcert.storage.schemas import suggestion
from tokcert_tools.unseen_bugs.scoring import Finding, Outcome, outcome, own_findings

_TOKCERT = [sys.executable, "-m", "tokcert_tools"]
_FAMILIES, _MIXED = ("bert.py", "gpt2.py", "spm.py", "tokenizer_json.py"), "mixed.py"


class Bug(NamedTuple):
    adapter: str
    wrapper: Any


def bugs_in(folder: Path) -> dict[str, Bug]:
    """The single bugs, and the ports that have three."""
    marks = dict.fromkeys(_FAMILIES, "labels") | {_MIXED: "parts"}
    return {
        name: Bug(f"{folder / file}:{name}", value)
        for file, mark in marks.items()
        if (folder / file).exists()
        for name, value in runpy.run_path(str(folder / file)).items()
        if inspect.isclass(value) and hasattr(value, mark) and hasattr(value, "profiles")
    }


def _findings(bug: Bug, report: Path) -> list[Finding]:
    profiles = (f"--profile={profile}" for profile in bug.wrapper.profiles)
    command = [*_TOKCERT, "run", *profiles, "--json", str(report), bug.adapter]
    report.unlink(missing_ok=True)
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    if not report.exists():
        sys.exit(f"{bug.adapter}: tokcert wrote no report. It said:\n{done.stderr}")
    findings: list[Finding] = json.loads(report.read_bytes())["findings"]
    return findings


def _scored(wrapper: Any, findings: list[Finding]) -> tuple[str, dict[str, int]]:
    if hasattr(wrapper, "parts"):
        own = sum(map(bool, own_findings(wrapper, findings)))
        counts = {"mixed bugs": len(wrapper.parts), "mixed bugs with their own finding": own}
        return f"{own} with their own finding", counts
    first = next(iter(findings), None)
    result, component = outcome(wrapper.labels, first), first and first["component"]
    later = [outcome(wrapper.labels, one) for one in findings[1:]]
    is_placed = component == getattr(wrapper, "component", None)
    counts = {
        "single bugs": 1,
        "the right component": is_placed,
        **{one.value: one is result for one in Outcome},
        "a wrong rule in a later finding": Outcome.WRONG in later,
    }
    return f"{result.value}, {'in' if is_placed else 'misplaced in'} {component}", counts


def measure(bugs: dict[str, Bug], folder: Path, jobs: int, *, with_reruns: bool) -> bool:
    """Prints a line for each bug, and the totals. Returns whether every rerun failed again."""
    totals: Counter[str] = Counter()
    with ThreadPoolExecutor(jobs) as pool:
        found = pool.map(lambda name: _findings(bugs[name], folder / f"{name}.json"), bugs)
        for name, findings in zip(bugs, found, strict=True):
            line, counts = _scored(bugs[name].wrapper, findings)
            totals.update(counts)
            print(f"{name:<44}{line}; findings: {len(findings)}", flush=True)
            for rerun in {finding["rerun"] for finding in findings if with_reruns}:
                done = subprocess.run([*_TOKCERT, *shlex.split(rerun)[1:]], capture_output=True)
                totals.update({"reruns": 1, "reruns that pass": done.returncode != FAILED})
    print()
    for label, count in totals.items():
        print(f"{count:>4}  {label}")
    return not totals["reruns that pass"]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tokcert_tools.unseen_bugs")
    parser.add_argument("names", nargs="*", metavar="NAME", help="Only these bugs.")
    parser.add_argument("--bugs", metavar="DIR", type=Path, default=Path(__file__).parent)
    parser.add_argument("--reports", metavar="DIR", type=Path, help="Keep the JSON reports here.")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--reruns", action="store_true", help="Also try each finding's rerun.")
    arguments = parser.parse_args()
    bugs = bugs_in(arguments.bugs)
    for name in (name for name in arguments.names if name not in bugs):
        hint = suggestion(name, bugs) or f" The bugs are {', '.join(bugs)}."
        parser.error(f"No bug is named {name!r}.{hint}")
    chosen = {name: bugs[name] for name in arguments.names or bugs}
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.reports or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        return 0 if measure(chosen, folder, arguments.jobs, with_reruns=arguments.reruns) else 1


if __name__ == "__main__":
    sys.exit(main())

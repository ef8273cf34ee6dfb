"""`python -m tokcert_tools.unseen_bugs`: runs tokcert on each bug, and scores its findings."""

import argparse
import inspect
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from tokcert.console.exit_codes import FAILED
from tokcert.storage.schemas import suggestion
from tokcert_tools.unseen_bugs import bert, gpt2, spm, tokenizer_json
from tokcert_tools.unseen_bugs.scoring import Finding, Outcome, score

BUGS: dict[str, Any] = {
    name: value
    for family in (bert, gpt2, spm, tokenizer_json)
    for name, value in vars(family).items()
    if inspect.isclass(value) and hasattr(value, "labels")
}


class Tokcert:
    """This tokcert, or another installation's."""

    def __init__(self, program: str | None) -> None:
        self._command = [program] if program else [sys.executable, "-m", "tokcert_tools"]
        self._environment = dict(os.environ)
        # The bugs wrap this installation's adapters, which another may lack.
        self._python = ["--python", sys.executable] if program else []
        if program:
            # It would otherwise import this checkout in place of its own.
            self._environment.pop("PYTHONPATH", None)

    def findings(self, bug: Any, report: Path) -> list[Finding]:
        profiles = [word for profile in bug.profiles for word in ("--profile", profile)]
        adapter = f"{inspect.getfile(bug)}:{bug.__name__}"
        report.unlink(missing_ok=True)
        done = self._call(["run", *profiles, *self._python, "--json", str(report), adapter])
        if not report.exists():
            sys.exit(f"{bug.__name__}: tokcert wrote no report. It said:\n{done.stderr}")
        findings: list[Finding] = json.loads(report.read_bytes())["findings"]
        return findings

    def fails_again(self, rerun: str) -> bool:
        return self._call(shlex.split(rerun)[1:]).returncode == FAILED

    def _call(self, arguments: list[str]) -> subprocess.CompletedProcess[str]:
        command = [*self._command, *arguments]
        return subprocess.run(command, env=self._environment, capture_output=True, encoding="utf-8")


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tokcert_tools.unseen_bugs")
    parser.add_argument("names", nargs="*", metavar="NAME", help="Only these bugs.")
    parser.add_argument("--tokcert", metavar="PATH", help="Measure another tokcert.")
    parser.add_argument("--reports", metavar="DIR", type=Path, help="Keep the JSON reports here.")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in BUGS:
            hint = suggestion(name, BUGS) or f" The bugs are {', '.join(BUGS)}."
            parser.error(f"No bug is named {name!r}.{hint}")
    if arguments.tokcert and not shutil.which(arguments.tokcert):
        parser.error(f"--tokcert {arguments.tokcert}: is not a program. Give a tokcert's path.")
    return arguments


def measure(names: list[str], tokcert: Tokcert, folder: Path) -> bool:
    """Prints a line for each bug, and the totals. Returns whether every rerun failed again."""
    firsts: Counter[Outcome] = Counter()
    wrong_later = reruns = failed_again = 0
    for name in names:
        findings = tokcert.findings(BUGS[name], folder / f"{name}.json")
        result = score(BUGS[name].labels, findings)
        commands = dict.fromkeys(finding["rerun"] for finding in findings)
        passing = [command for command in commands if not tokcert.fails_again(command)]
        firsts[result.first] += 1
        wrong_later += result.is_wrong_later
        reruns += len(commands)
        failed_again += len(commands) - len(passing)
        named = f" ({', '.join(findings[0]['rules'])})" if findings and findings[0]["rules"] else ""
        later = "; a later one names a wrong rule" if result.is_wrong_later else ""
        print(
            f"{name:<38}{result.first.value}{named}; findings: {len(findings)}{later}", flush=True
        )
        for command in passing:
            print(f"  does not fail again: {command}")
    print(f"\nBy first finding, of {len(names)} bugs:")
    for outcome in Outcome:
        print(f"{firsts[outcome]:>4}  {outcome.value}")
    print(f"Bugs with a wrong rule in a later finding: {wrong_later}")
    print(f"Reruns that fail again: {failed_again} of {reruns}")
    return failed_again == reruns


def main() -> int:
    arguments = _arguments()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.reports or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        return (
            0 if measure(arguments.names or list(BUGS), Tokcert(arguments.tokcert), folder) else 1
        )


if __name__ == "__main__":
    sys.exit(main())

"""What `--known-failures` does before, during and after a run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tokcert.console.commands import command_line
from tokcert.console.errors import InputError
from tokcert.judging.conclusion import has_gaps
from tokcert.judging.file_checks import FileCheck
from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.known.editing import blank_file, split_entries
from tokcert.known.entries import Coverage, parse_known_failures
from tokcert.known.matching import KnownInfo, match_known_failures
from tokcert.known.update import Diagnose, update
from tokcert.storage.files import read_text
from tokcert.suite.suite import Suite


class Matched(NamedTuple):
    run: Run
    problems: list[str]
    notes: list[str]
    info: KnownInfo
    on_files: list[FileCheck]


class KnownFailuresOption:
    def __init__(self, path: Path, suite: Suite, level: str, *, is_update: bool = False) -> None:
        if not (is_update or path.exists()):
            raise InputError(f"{path}: does not exist. --update-known-failures writes it.")
        text = read_text(path) if path.exists() else ""
        text = blank_file(level) if is_update and not text.strip() else text
        self.file = parse_known_failures(text, path, suite, level)
        if is_update:
            # One that could not be edited is refused before the run.
            split_entries(self.file)
        self._coverage = Coverage(self.file.entries, suite)
        self._is_update = is_update
        self.news = f"{path}: not updated, since the run did not finish." if is_update else None

    def covers(self, failure: Difference) -> bool:
        """Whether an entry may cover it. Only the whole run shows whether the pin holds."""
        return bool(self._coverage.pins_over(failure))

    def apply(self, run: Run, causes_of: Diagnose, on_files: Sequence[FileCheck]) -> Matched:
        """Updates the file if asked, and matches the run against it."""
        pins = [check.pin for check in on_files if check.outcome == "failed"]
        if self._is_update and not has_gaps(run):
            self.file, self.news = update(replace(self.file, differences=pins), run, causes_of)
        run, problems, info = match_known_failures(run, self.file)
        known = self.file.differences
        for gone in (pin for pin in known if pin not in pins):
            problems.append(f"{self.file.path}: the files no longer have the difference {gone}.")
            info["mended"].append(problems[-1])
        matched = [
            replace(check, outcome="known")
            if check.outcome == "failed" and check.pin in known
            else check
            for check in on_files
        ]
        return Matched(run, problems, list(self._advice(run, problems)), info, matched)

    def _advice(self, run: Run, problems: list[str]) -> Iterator[str]:
        file, suite = self.file, run.suite
        flags = ["--known-failures", str(file.path), "--update-known-failures"]
        command = command_line(
            ["tokcert", "run", *run.selection.arguments, *flags, *run.subject.arguments]
        )
        is_older = _version(file.suite) < _version(suite.name)
        # A file may record the version alone.
        if (run.results.failures or problems) and not suite.name.startswith(file.suite):
            yield (
                f"The suite is {'newer than' if is_older else 'not that of'} {file.path}: the file "
                f"is from suite {file.suite}, and this is {suite.name}. Failures in checks that "
                "were added since show as new, though the tokenizer may not have changed. To "
                f"record them: {command}"
            )
        elif problems:
            yield f"If the changes to {file.path} are as they should be, record them: {command}"
        elif file.models is None:
            yield (
                f"{file.path} does not say which stock models the adapter takes, so losing one "
                f"would pass. To record them: {command}"
            )


def _version(suite: str) -> list[int]:
    return [int(part) for part in suite.partition(" ")[0].split(".") if part.isdecimal()]

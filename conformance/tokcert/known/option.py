"""What `--known-failures` does before, during and after a run."""

from pathlib import Path

from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.known.changes import was_cut_short
from tokcert.known.entries import Coverage, read_known_failures
from tokcert.known.matching import match_known_failures
from tokcert.known.update import read_for_update, update
from tokcert.suite.suite import Suite


class KnownFailuresOption:
    def __init__(self, path: Path, suite: Suite, level: str, *, is_update: bool) -> None:
        self._known = (read_for_update if is_update else read_known_failures)(path, suite, level)
        self._coverage = Coverage(self._known.entries, suite)
        self._is_update = is_update

    def covers(self, failure: Difference) -> bool:
        """Whether an entry may cover it. Only the whole run shows whether the pin holds."""
        return bool(self._coverage.pins_over(failure))

    def apply(self, run: Run) -> str | None:
        """Updates the file if asked, and matches the run against it. Returns news of the file."""
        news = None
        if self._is_update and was_cut_short(run):
            news = f"{self._known.path}: not updated, since the run did not finish."
        elif self._is_update:
            self._known, news = update(self._known, run)
        match_known_failures(run, self._known)
        return news

"""What two files say of their steps and entries, before either is run."""

import math
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cached_property

from tokcert.judging.file_checks import Statement
from tokcert_generator.inspection.findings import Side
from tokcert_reference.regex.patterns import longest_of

_SCORE_TOLERANCE = 1e-6
"""A .model and a GGUF hold 32-bit scores, and a tokenizer.json their decimals."""
_ONLY_SPACES = (" {2,}", " +")


@dataclass
class Pair:
    first: Side
    second: Side
    disputed_ids: Set[int]
    """Those on which the vocabularies differ. A text that has one shows nothing new."""

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.first, self.second

    @property
    def is_one_family(self) -> bool:
        return self.first.file.family == self.second.file.family

    @cached_property
    def is_described_alike(self) -> bool:
        return self.is_one_family and self.has_same_entries and not any(self._other_steps())

    @cached_property
    def has_same_entries(self) -> bool:
        """Whether the merges or scores are known to be the same."""
        first, second = self.first.file, self.second.file
        if (first.merges and second.merges) or (first.scores and second.scores):
            return not self.has_other_entries
        return not (first.merges or second.merges or first.scores or second.scores)

    @cached_property
    def has_other_entries(self) -> bool:
        ours, theirs = self.first.file.merges, self.second.file.merges
        return bool(self.other_scores or (ours and theirs and ours.value != theirs.value))

    @cached_property
    def other_scores(self) -> list[int]:
        ours, theirs = (side.file.scores.value if side.file.scores else {} for side in self.sides)
        shared = (id for id in ours if id in theirs and id not in self.disputed_ids)
        return [
            id for id in shared if not math.isclose(ours[id], theirs[id], rel_tol=_SCORE_TOLERANCE)
        ]

    @cached_property
    def unaskable(self) -> re.Pattern[str]:
        """Tokens that only one of the files seeks in a text. The vocabulary's checks judge them."""
        ours, theirs = (
            {one.value.content for one in side.file.facts.added_tokens} for side in self.sides
        )
        return longest_of([*filter(None, ours ^ theirs)])

    def doubts(self) -> Iterator[Statement]:
        """Where the files are known to differ, so that a sample of texts proves nothing."""
        yield from self._other_steps() if self.is_one_family else self._open_ended_steps()
        if self.has_other_entries and (
            entries := self.second.file.merges or self.second.file.scores
        ):
            yield self.second.says(entries, "other entries")

    def _other_steps(self) -> Iterator[Statement]:
        first, second = self.first.file, self.second.file
        for section, facts in first.steps.items():
            for ours, theirs in zip(facts, second.steps[section], strict=True):
                if ours.value != theirs.value:
                    yield self.second.says(theirs)
        flags = {one.value.content: one.value.flags for one in first.facts.added_tokens}
        # With no normalizer, a token is found whether it is normalized or not.
        idle = (
            set() if any(one.value for one in first.steps.get("normalizer", ())) else {"normalized"}
        )
        for fact in second.facts.added_tokens:
            if (flags.get(fact.value.content, fact.value.flags) ^ fact.value.flags) - idle:
                yield self.second.says(fact, "other flags")
                return

    def _open_ended_steps(self) -> Iterator[Statement]:
        """Replacements by a regular expression, which only a tokenizer.json has."""
        for side in (side for side in self.sides if side.file.family == "tokenizers"):
            (normalizer,) = side.file.steps["normalizer"]
            patterns = (step.get("pattern", {}).get("Regex") for step in normalizer.value)
            if any(pattern and pattern not in _ONLY_SPACES for pattern in patterns):
                yield side.says(normalizer)

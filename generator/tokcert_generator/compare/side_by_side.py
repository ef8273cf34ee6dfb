"""The adapter and upstream, each in its own process, asked the same thing."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import ne

from tokcert.protocol.operations import ENCODE
from tokcert.protocol.replies import AdapterError
from tokcert.protocol.session import Limits, Session

Ids = list[int]


@dataclass(frozen=True)
class Observation:
    text: str
    expected: Ids | None
    """None where the text cannot be compared."""
    actual: Ids | None = None
    error: AdapterError | None = None

    @property
    def was_run(self) -> bool:
        return self.actual is not None or self.error is not None

    @property
    def differs(self) -> bool:
        is_comparable = self.expected is not None and self.was_run
        return is_comparable and (self.error is not None or self.actual != self.expected)

    @property
    def differing_tokens(self) -> int:
        """Tokens that one answer has and the other lacks, or failing that, those out of place."""
        return self._capped(_larger_side(self._surplus) or self._misplaced)

    def tokens_fixed_in(self, other: "Observation") -> int:
        """How many of the tokens that differ here no longer do there. 0 unless it is closer."""
        if other._distance >= self._distance:
            return 0
        change = self._surplus.copy()
        change.subtract(other._surplus)
        return self._capped(_larger_side(change) or self._misplaced - other._misplaced)

    def _capped(self, tokens: int) -> int:
        """They are reported as a share of upstream's."""
        return min(tokens, len(self.expected or ()) or 1)

    @cached_property
    def _surplus(self) -> Counter[int]:
        surplus = Counter(self.expected if self.differs else ())
        surplus.subtract(Counter(self.actual if self.differs else ()))
        return surplus

    @property
    def _misplaced(self) -> int:
        return sum(map(ne, self.expected or (), self.actual or ()))

    @property
    def _distance(self) -> tuple[int, int]:
        unmatched = sum(map(abs, self._surplus.values()))
        return unmatched, 0 if unmatched else self._misplaced


def _larger_side(surplus: Counter[int]) -> int:
    return max((+surplus).total(), (-surplus).total())


@dataclass(frozen=True)
class NotAsked:
    """Added tokens that the adapter does not claim to match, and what a copy cannot be asked."""

    spelling: re.Pattern[str] | None = None
    ids: frozenset[int] = field(default_factory=frozenset)
    """Of those that are matched after normalizing, and so under other spellings too."""
    may_decline: bool = False
    """A text that a server refuses is skipped."""


@dataclass
class SideBySide:
    adapter: Session
    upstream: Session
    limits: Limits
    """The adapter's."""
    not_asked: NotAsked
    is_permitted: Callable[[str, Ids], bool] = lambda text, ids: False
    """Whether a permitted variant gives these ids for this text."""

    def observe(self, texts: Sequence[str]) -> list[Observation]:
        """Afterwards, `limits` holds the restarts and hangs that these texts cost."""
        spelling = self.not_asked.spelling
        asked = [text for text in texts if not (spelling and spelling.search(text))]
        answers = iter(self._answers(asked) if asked else ())
        return [
            Observation(text, None) if spelling and spelling.search(text) else next(answers)
            for text in texts
        ]

    def _answers(self, texts: list[str]) -> list[Observation]:
        self.limits.restarts = self.limits.hangs = 0
        request = ENCODE.request(texts)
        for session in (self.upstream, self.adapter):
            session.begin_case()
            session.submit(request)
        actual, right = self.adapter.collect(request), self.upstream.collect(request)
        while len(actual) < len(texts) and not self.limits.is_used_up:
            rest = ENCODE.request(texts[len(actual) :])
            self.adapter.begin_case()
            self.adapter.submit(rest)
            actual.extend(self.adapter.collect(rest))
        missing = [None] * len(texts)
        columns = zip(
            texts, right.columns["ids"] + missing, actual.columns["ids"] + missing, strict=False
        )
        declined = {at for at, error in actual.errors.items() if error.kind == "unsupported"}
        return [
            Observation(text, None)
            if self.not_asked.may_decline and at in declined
            else Observation(text, self._expected(text, expected, ids), ids, actual.errors.get(at))
            for at, (text, expected, ids) in enumerate(columns)
        ]

    def _expected(self, text: str, upstream: Ids | None, actual: Ids | None) -> Ids | None:
        """A permitted variant's answer is as right as upstream's."""
        expected = self._comparable(upstream)
        if expected is None or actual is None or actual == expected:
            return expected
        return actual if self.is_permitted(text, actual) else expected

    def _comparable(self, expected: Ids | None) -> Ids | None:
        ids = self.not_asked.ids
        return None if ids and expected and not ids.isdisjoint(expected) else expected

    def close(self) -> None:
        self.adapter.close()
        self.upstream.close()

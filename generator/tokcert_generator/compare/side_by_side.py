"""The adapter and upstream, asked the same thing."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import ne

from tokcert.protocol.operations import ENCODE, Message
from tokcert.protocol.replies import AdapterError, NotServed
from tokcert.protocol.session import Answers, RunStopped, Session
from tokcert_generator.compare.upstream import Upstream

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


@dataclass
class SideBySide:
    """It has a process of its own, so that what it sees does not depend on `--jobs`."""

    session: Session
    load_request: Message
    features: Collection[str]
    upstream: Upstream

    def observe(self, texts: Sequence[str]) -> list[Observation]:
        records = self.upstream.records(texts)
        asked = [one for one in records if one and set(one.needs) <= set(self.features)]
        answers = self._answers([record.text for record in asked])
        seen = {}
        for at, (record, ids) in enumerate(zip(asked, answers.columns["ids"], strict=False)):
            expected, error = record.answer["ids"], answers.errors.get(at)
            if ids not in (None, expected) and self.upstream.variant_giving(record.text, ids):
                expected = ids
            if not isinstance(error, NotServed):
                seen[id(record)] = Observation(record.text, expected, ids, error)
        pairs = zip(texts, records, strict=True)
        return [seen.get(id(record)) or Observation(text, None) for text, record in pairs]

    def _answers(self, texts: list[str]) -> Answers:
        session, answers = self.session, Answers({"ids": []})
        session.limits.restarts = session.limits.hangs = 0
        try:
            session.load(self.load_request)
        except AdapterError as error:
            raise RunStopped(f"The adapter did not start again ({error}).") from None
        while len(answers) < len(texts) and not session.limits.is_used_up:
            request = ENCODE.request(texts[len(answers) :])
            session.begin_case()
            session.submit(request)
            more = session.collect(request)
            if more.stopped:
                raise more.stopped
            answers.extend(more)
        return answers

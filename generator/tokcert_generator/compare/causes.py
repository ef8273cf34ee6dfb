"""Finding the causes of each differing document, with a bounded amount of work.

A cause is found by shrinking a document. A later document has that cause if taking the shrunk
texts out of it leaves fewer tokens differing. What still differs then is shrunk in its turn.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from tokcert.diagnosis.cause import Cause
from tokcert.judging.ties import TIES
from tokcert.suite.characters import Characters
from tokcert_generator.compare.compared_model import ComparedModel
from tokcert_generator.compare.live_faults import LiveFaults
from tokcert_generator.compare.shrink import shrink, simplify
from tokcert_generator.compare.side_by_side import Observation, SideBySide
from tokcert_generator.compare.tally import DEPENDS_ON_STATE, IDS, NOT_EXAMINED, CauseTally, Tally

MAX_SHRINKS = 200
# Work is counted in characters asked again, not in seconds, so that results repeat.
_FIRST_BUDGET = 2_000_000
_SHARE_OF_INPUT = 0.25
_COST_OF_A_TEXT = 20
_COST_OF_THE_REFERENCE = 2
_ONE_SHRINK = 100_000
_ONE_SHRINK_PER_CHARACTER = 8
_COST_OF_AN_ERROR = {"crash": _ONE_SHRINK // 25, "timeout": _ONE_SHRINK // 3}
_SHRINKS_PER_ERROR = {"crash": 3, "timeout": 1, "error": 10, "unsupported": 10, "malformed": 3}
_CANDIDATES_AT_ONCE = 16


@dataclass
class _Document:
    number: int
    left: Observation
    """The document, less the triggers of the causes that it has been counted under."""
    causes: set[CauseTally] = field(default_factory=set)


@dataclass
class CauseFinder:
    pair: SideBySide
    compared: ComparedModel
    characters: Characters
    faults: LiveFaults
    tally: Tally
    _causes: dict[Hashable, CauseTally] = field(default_factory=dict)
    _shrinks: Counter[str] = field(default_factory=Counter)
    _budget: float = _FIRST_BUDGET

    def examine(
        self, differing: Sequence[tuple[int, Observation]], accepted: set[int], characters_read: int
    ) -> None:
        """Adds to `accepted` the numbers of the documents that `core` accepts."""
        self._budget += characters_read * _SHARE_OF_INPUT
        documents = [_Document(number, seen) for number, seen in differing]
        try:
            self._find_causes(documents)
        finally:
            # A run that stops here loses the explanation, and still has the difference.
            for document, (_, seen) in zip(documents, differing, strict=True):
                if not document.causes:
                    tokens = seen.differing_tokens
                    self._count_under(document, self._without_rule(NOT_EXAMINED), tokens)
                is_exact_only = all(cause.is_exact_only for cause in document.causes)
                accepted.update([document.number] if is_exact_only else ())
                outcome = "exact_only" if is_exact_only else "differing"
                self.tally.counts.update(
                    {f"{outcome}_documents": 1, f"{outcome}_tokens": seen.differing_tokens}
                )

    def _find_causes(self, documents: list[_Document]) -> None:
        pending = [one for one in documents if not self._is_explained(one)]
        for cause in list(self.tally.causes):
            pending = self._take_out(cause, pending)
        while pending:
            cause = self._discover(pending[0])
            before = pending[0].left
            rest = self._take_out(cause, pending) if cause.kind == IDS else pending
            if rest and rest[0].left is before:
                self._count_under(rest.pop(0), cause, before.differing_tokens)
            pending = rest

    def _is_explained(self, document: _Document) -> bool:
        """Counts what needs no search: no answer, or one that `core` accepts."""
        seen = document.left
        if not seen.differs:
            return True
        if seen.error:
            cause = self._unanswered(document, seen.error.kind)
        elif self._budget <= 0 and self.tally.counts["differing_documents"]:
            # Until one document has failed, try every accepted answer, whatever it costs.
            cause = self._without_rule(NOT_EXAMINED)
        elif rule := self._accepted_because(seen):
            cause = self._exact_only(rule)
            if not cause.examples:
                cause.add_example(self._shrunk(seen, rule)[1])
        else:
            return False
        self._count_under(document, cause, seen.differing_tokens)
        return True

    def _take_out(self, cause: CauseTally, pending: list[_Document]) -> list[_Document]:
        """Counts the documents that have this cause, and returns those that still differ."""
        if not (cause.triggers and pending) or cause.kind != IDS or self._budget <= 0:
            return pending
        pattern = re.compile("|".join(map(re.escape, sorted(cause.triggers, key=_longest_first))))
        holders = [one for one in pending if pattern.search(one.left.text)]
        texts = [pattern.sub("", one.left.text) for one in holders]
        explained = set()
        for document, seen in zip(holders, self._observe(texts), strict=True):
            fixed = document.left.tokens_fixed_in(seen)
            if fixed > 0 and seen.expected is not None and seen.was_run and not seen.error:
                self._count_under(document, cause, fixed)
                document.left = seen
                if not seen.text or self._is_explained(document):
                    explained.add(document.number)
        return [one for one in pending if one.number not in explained]

    def _discover(self, document: _Document) -> CauseTally:
        is_spent = self._budget <= 0 or self._shrinks[IDS] >= MAX_SHRINKS
        if is_spent and any(not cause.is_exact_only for cause in self.tally.causes):
            return self._without_rule(NOT_EXAMINED)
        self._shrinks[IDS] += 1
        if self._kind(self._observe([document.left.text])[0]) != IDS:
            cause = self._without_rule(DEPENDS_ON_STATE)
            cause.add_example(document.left)
            return cause
        trigger, plain = self._shrunk(document.left, IDS)
        if rule := self._accepted_one_by_one(trigger):
            cause, plain = self._exact_only(rule), trigger
        elif match := self.faults.fault_of([trigger, plain]):
            named = CauseTally(Cause(match.rule, match.symptom, [], match.fault))
            cause = self._cause(("fault", match.fault), named)
        else:
            shape = [
                one if one.isascii() else self.characters[ord(one)].category for one in plain.text
            ]
            cause = self._cause(tuple(shape), CauseTally.without_rule(IDS))
        cause.add_example(plain)
        cause.triggers.update(filter(None, [self._trimmed(trigger.text, plain.text)]))
        return cause

    def _unanswered(self, document: _Document, kind: str) -> CauseTally:
        cause, seen = self._without_rule(kind), document.left
        is_known = any(trigger in seen.text for trigger in cause.triggers)
        if not is_known and self._shrinks[kind] < _SHRINKS_PER_ERROR[kind]:
            self._shrinks[kind] += 1
            # With an answer, the error came from the batch and not from this text.
            trigger, plain = self._shrunk(seen, kind) if seen.actual is None else (seen, seen)
            cause.triggers.update(filter(None, [trigger.text]))
            cause.add_example(plain)
        return cause

    def _shrunk(self, start: Observation, kind: str) -> tuple[Observation, Observation]:
        """A smallest part with the same kind of difference, and that part in plain characters."""
        kept = {start.text: start}
        floor = self._budget - _ONE_SHRINK - _ONE_SHRINK_PER_CHARACTER * len(start.text)
        at_once = 1 if start.error else _CANDIDATES_AT_ONCE

        def first_that_holds(candidates: Iterable[str]) -> str | None:
            remaining = iter(candidates)
            while self._budget > floor and (texts := list(islice(remaining, at_once))):
                for seen in self._observe(texts):
                    if self._kind(seen) == kind:
                        kept[seen.text] = seen
                        return seen.text
            return None

        smallest = shrink(start.text, first_that_holds)
        if kind != IDS:
            return kept[smallest], kept[smallest]
        return kept[smallest], kept[simplify(smallest, first_that_holds, self.characters)]

    def _accepted_one_by_one(self, seen: Observation) -> str | None:
        """Two code points that are each accepted alone, though under no one reading together."""
        varying = sorted(filter(self.compared.varies_by_version, set(seen.text)))
        if len(varying) != 2:
            return None
        halves = self._observe([seen.text.replace(one, "") for one in varying])
        rules = [self._accepted_because(half) if half.differs else None for half in halves]
        return rules[0] if all(rules) and TIES not in rules else None

    def _trimmed(self, trigger: str, plain: str) -> str:
        """The trigger without the letters at its ends that any other letter can stand in for."""
        if len(plain) < 2:
            return trigger
        first, last = self._observe([f"b{plain[1:]}", f"{plain[:-1]}b"])
        start = plain[0] == "a" and self._kind(first) == IDS
        stop = len(plain) - (plain[-1] == "a" and self._kind(last) == IDS)
        return trigger[start:stop] or trigger

    def _kind(self, seen: Observation) -> str | None:
        if not seen.differs:
            return None
        return seen.error.kind if seen.error else self._accepted_because(seen) or IDS

    def _accepted_because(self, seen: Observation) -> str | None:
        before = self.compared.characters_encoded
        rule = self.compared.accepted_because(seen)
        self._budget -= _COST_OF_THE_REFERENCE * (self.compared.characters_encoded - before)
        return rule

    def _observe(self, texts: list[str]) -> list[Observation]:
        observations = self.pair.observe(texts)
        for seen in observations:
            self._budget -= len(seen.text) + _COST_OF_A_TEXT
            self._budget -= _COST_OF_AN_ERROR.get(seen.error.kind, 0) if seen.error else 0
        return observations

    def _exact_only(self, rule: str) -> CauseTally:
        accepted = CauseTally(Cause(rule, "The core level accepts this.", []), is_exact_only=True)
        return self._cause(rule, accepted)

    def _without_rule(self, kind: str) -> CauseTally:
        return self._cause(kind, CauseTally.without_rule(kind))

    def _cause(self, key: Hashable, new: CauseTally) -> CauseTally:
        if self._causes.setdefault(key, new) is new:
            self.tally.causes.append(new)
        return self._causes[key]

    @staticmethod
    def _count_under(document: _Document, cause: CauseTally, tokens: int) -> None:
        cause.documents += cause not in document.causes
        cause.tokens += tokens
        cause.first = min(cause.first or document.number, document.number)
        document.causes.add(cause)


def _longest_first(text: str) -> tuple[int, str]:
    return -len(text), text

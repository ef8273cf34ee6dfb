"""Putting each differing document down to its causes, with a bounded amount of work.

A cause is found by shrinking a document. A later document has that cause if taking the shrunk
texts out of it leaves fewer tokens differing. What still differs then is shrunk in its turn.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from tokcert.judging.ties import TIES
from tokcert.suite.characters import Characters
from tokcert_generator.compare.naming import FaultNamer
from tokcert_generator.compare.pairing import Observation, Pairing
from tokcert_generator.compare.referee import Referee
from tokcert_generator.compare.shrink import shrink, simplify
from tokcert_generator.compare.tally import IDS, IN_COMPANY, UNEXAMINED, Cause, Tally

MAX_SHRINKS = 200
# Work is counted in characters asked again, not in seconds, so that results repeat.
_FIRST_ALLOWANCE = 2_000_000
_SHARE_OF_INPUT = 0.25
_COST_OF_A_TEXT = 20
_COST_OF_THE_REFERENCE = 2
_ONE_SHRINK = 100_000
_ONE_SHRINK_PER_CHARACTER = 8
_COST_OF_AN_ERROR = {"crash": _ONE_SHRINK // 25, "timeout": _ONE_SHRINK // 3}
_SHRINKS_PER_ERROR = {"crash": 3, "timeout": 1, "error": 10, "unsupported": 10, "malformed": 3}
_CANDIDATES_AT_ONCE = 16


@dataclass
class _Suspect:
    number: int
    left: Observation
    """The document, less the witnesses of the causes that it has been credited to."""
    causes: set[Cause] = field(default_factory=set)


@dataclass
class Examiner:
    pairing: Pairing
    referee: Referee
    characters: Characters
    namer: FaultNamer
    tally: Tally
    _causes: dict[Hashable, Cause] = field(default_factory=dict)
    _shrinks: Counter[str] = field(default_factory=Counter)
    _allowance: float = _FIRST_ALLOWANCE

    def examine(self, differing: Sequence[tuple[int, Observation]], characters_read: int) -> None:
        self._allowance += characters_read * _SHARE_OF_INPUT
        suspects = [_Suspect(number, seen) for number, seen in differing]
        pending = [one for one in suspects if not self._is_settled(one)]
        for cause in list(self.tally.causes):
            pending = self._take_out(cause, pending)
        while pending:
            cause = self._discover(pending[0])
            before = pending[0].left
            rest = self._take_out(cause, pending) if cause.kind == IDS else pending
            if rest and rest[0].left is before:
                self._credit(rest.pop(0), cause, before.differing_tokens)
            pending = rest
        for suspect, (_, seen) in zip(suspects, differing, strict=True):
            is_exact_only = all(cause.is_exact_only for cause in suspect.causes)
            outcome = "exact_only" if is_exact_only else "differing"
            self.tally.counts.update(
                {f"{outcome}_documents": 1, f"{outcome}_tokens": seen.differing_tokens}
            )

    def _is_settled(self, suspect: _Suspect) -> bool:
        """Credits what needs no search: no answer, or one that `core` accepts."""
        seen = suspect.left
        if not seen.differs:
            return True
        if seen.error:
            cause = self._unanswered(suspect, seen.error.kind)
        elif self._allowance <= 0 and self.tally.counts["differing_documents"]:
            # Only once the verdict is in. Until then, a right port gets every hearing.
            cause = self._cause(UNEXAMINED, Cause(UNEXAMINED))
        elif rule := self._liberty(seen):
            cause = self._exact_only(rule)
            if not cause.examples:
                cause.add_example(self._shrunk(seen, rule)[1])
        else:
            return False
        self._credit(suspect, cause, seen.differing_tokens)
        return True

    def _take_out(self, cause: Cause, pending: list[_Suspect]) -> list[_Suspect]:
        """Credits the suspects that have this cause, and returns those that still differ."""
        if not (cause.witnesses and pending) or cause.kind != IDS or self._allowance <= 0:
            return pending
        pattern = re.compile("|".join(map(re.escape, sorted(cause.witnesses, key=_longest_first))))
        holders = [one for one in pending if pattern.search(one.left.text)]
        texts = [pattern.sub("", one.left.text) for one in holders]
        settled = set()
        for suspect, seen in zip(holders, self._observe(texts), strict=True):
            mended = suspect.left.tokens_mended_in(seen)
            if mended > 0 and seen.expected is not None and seen.was_run and not seen.error:
                self._credit(suspect, cause, mended)
                suspect.left = seen
                if not seen.text or self._is_settled(suspect):
                    settled.add(suspect.number)
        return [one for one in pending if one.number not in settled]

    def _discover(self, suspect: _Suspect) -> Cause:
        is_spent = self._allowance <= 0 or self._shrinks[IDS] >= MAX_SHRINKS
        if is_spent and any(not cause.is_exact_only for cause in self.tally.causes):
            return self._cause(UNEXAMINED, Cause(UNEXAMINED))
        self._shrinks[IDS] += 1
        if self._kind(self._observe([suspect.left.text])[0]) != IDS:
            cause = self._cause(IN_COMPANY, Cause(IN_COMPANY))
            cause.add_example(suspect.left)
            return cause
        witness, plain = self._shrunk(suspect.left, IDS)
        if rule := self._joined_liberties(witness):
            cause, plain = self._exact_only(rule), witness
        elif fault := self.namer.fault_of([witness, plain]):
            cause = self._cause(("fault", fault.id), Cause(IDS, rule=fault.rule, fault=fault.id))
        else:
            shape = [
                one if one.isascii() else self.characters[ord(one)].category for one in plain.text
            ]
            cause = self._cause(tuple(shape), Cause(IDS))
        cause.add_example(plain)
        cause.witnesses.update(filter(None, [self._core(witness.text, plain.text)]))
        return cause

    def _unanswered(self, suspect: _Suspect, kind: str) -> Cause:
        cause, seen = self._cause(kind, Cause(kind)), suspect.left
        is_known = any(witness in seen.text for witness in cause.witnesses)
        if not is_known and self._shrinks[kind] < _SHRINKS_PER_ERROR[kind]:
            self._shrinks[kind] += 1
            # With an answer, the error came from the batch and not from this text.
            witness, plain = self._shrunk(seen, kind) if seen.actual is None else (seen, seen)
            cause.witnesses.update(filter(None, [witness.text]))
            cause.add_example(plain)
        return cause

    def _shrunk(self, start: Observation, kind: str) -> tuple[Observation, Observation]:
        """A smallest part with the same kind of difference, and that part in plain characters."""
        kept = {start.text: start}
        floor = self._allowance - _ONE_SHRINK - _ONE_SHRINK_PER_CHARACTER * len(start.text)
        at_once = 1 if start.error else _CANDIDATES_AT_ONCE

        def first_that_holds(candidates: Iterable[str]) -> str | None:
            remaining = iter(candidates)
            while self._allowance > floor and (texts := list(islice(remaining, at_once))):
                for seen in self._observe(texts):
                    if self._kind(seen) == kind:
                        kept[seen.text] = seen
                        return seen.text
            return None

        smallest = shrink(start.text, first_that_holds)
        if kind != IDS:
            return kept[smallest], kept[smallest]
        return kept[smallest], kept[simplify(smallest, first_that_holds, self.characters)]

    def _joined_liberties(self, seen: Observation) -> str | None:
        """Two code points that are each accepted alone, though under no one reading together."""
        unsettled = sorted(filter(self.referee.is_unsettled, set(seen.text)))
        if len(unsettled) != 2:
            return None
        halves = self._observe([seen.text.replace(one, "") for one in unsettled])
        rules = [self._liberty(half) if half.differs else None for half in halves]
        return rules[0] if all(rules) and TIES not in rules else None

    def _core(self, witness: str, plain: str) -> str:
        """The witness without the letters at its ends that any other letter can stand in for."""
        if len(plain) < 2:
            return witness
        first, last = self._observe([f"b{plain[1:]}", f"{plain[:-1]}b"])
        start = plain[0] == "a" and self._kind(first) == IDS
        stop = len(plain) - (plain[-1] == "a" and self._kind(last) == IDS)
        return witness[start:stop] or witness

    def _kind(self, seen: Observation) -> str | None:
        if not seen.differs:
            return None
        return seen.error.kind if seen.error else self._liberty(seen) or IDS

    def _liberty(self, seen: Observation) -> str | None:
        before = self.referee.characters_encoded
        rule = self.referee.liberty(seen)
        self._allowance -= _COST_OF_THE_REFERENCE * (self.referee.characters_encoded - before)
        return rule

    def _observe(self, texts: list[str]) -> list[Observation]:
        observations = self.pairing.observe(texts)
        for seen in observations:
            self._allowance -= len(seen.text) + _COST_OF_A_TEXT
            self._allowance -= _COST_OF_AN_ERROR.get(seen.error.kind, 0) if seen.error else 0
        return observations

    def _exact_only(self, rule: str) -> Cause:
        return self._cause(rule, Cause(IDS, rule=rule, is_exact_only=True))

    def _cause(self, key: Hashable, new: Cause) -> Cause:
        if self._causes.setdefault(key, new) is new:
            self.tally.causes.append(new)
        return self._causes[key]

    @staticmethod
    def _credit(suspect: _Suspect, cause: Cause, tokens: int) -> None:
        cause.documents += cause not in suspect.causes
        cause.tokens += tokens
        cause.first = min(cause.first or suspect.number, suspect.number)
        suspect.causes.add(cause)


def _longest_first(text: str) -> tuple[int, str]:
    return -len(text), text

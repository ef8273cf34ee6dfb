"""Counting each differing document under its leads, with a bounded amount of work."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import ne

from tokcert.diagnosis.examining import Clue, Examiner
from tokcert.diagnosis.leads import Lead
from tokcert.diagnosis.questions import Observation, Question, gist
from tokcert.diagnosis.side_by_side import WORK_OF_A_SHRINK
from tokcert.judging.plan import Slot
from tokcert.judging.ties import TIES

MAX_SHRINKS = 200
_FIRST_BUDGET = 20 * WORK_OF_A_SHRINK
_SHARE_OF_INPUT = 0.25
_CLUES_KEPT = 5


@dataclass(eq=False)
class LeadTally:
    first: int
    """The first document that has it."""
    lead: Lead = field(default_factory=Lead)
    """With no clue, it stands for the documents that were not examined."""
    tokens: int = 0

    @property
    def accepted_because(self) -> str | None:
        return self.lead.clues[0].accepted_because if self.lead.clues else None


@dataclass
class DocumentCounter:
    """Of one source of documents, on one model."""

    examiner: Examiner
    slot: Slot
    counts: Counter[str] = field(default_factory=Counter)
    tallies: dict[Hashable, LeadTally] = field(default_factory=dict)
    documents: Counter[frozenset[LeadTally]] = field(default_factory=Counter)
    """By the leads that they have."""
    _budget: float = _FIRST_BUDGET
    _alike: dict[str, Clue] = field(default_factory=dict)

    def examine(
        self, differing: Sequence[tuple[int, Observation]], accepted: set[int], characters_read: int
    ) -> None:
        """Adds to `accepted` the numbers of the documents that `core` accepts."""
        self._budget += characters_read * _SHARE_OF_INPUT
        side, found = self.examiner.side, {}
        try:
            for number, seen in differing:
                work = side.work
                found[number] = list(self._clues_in(seen))
                self._budget -= side.work - work
        finally:
            # A run that stops here loses the explanation, and still has the difference.
            for number, seen in differing:
                if self._count(number, found.get(number) or [(None, seen)]):
                    accepted.add(number)

    def _clues_in(self, seen: Observation) -> Iterator[tuple[Clue, Observation]]:
        examiner = self.examiner
        is_spent = self._budget <= 0 or examiner.shrinks >= MAX_SHRINKS
        # Until one document has failed, try every accepted answer, whatever it costs.
        if self._budget <= 0 and self.counts["differing_documents"] and not seen.error:
            return
        if way := gist(seen.error) if seen.error else examiner.side.accepted_because(seen):
            # One example stands for an error, and for an answer that `core` accepts.
            if way not in self._alike:
                clue = next(examiner.peel(seen))[0]
                self._alike[way] = replace(clue, accepted_because=None if seen.error else way)
            yield self._alike[way], seen
        elif not is_spent or (self._budget > 0 and examiner.known_clue_in(seen.question)):
            yield from ((self._as_core_sees(clue), left) for clue, left in examiner.peel(seen))

    def _as_core_sees(self, clue: Clue) -> Clue:
        """Two code points may each be accepted alone, though under no one reading together."""
        side, text = self.examiner.side, clue.trigger.input if clue.trigger else ""
        varying = sorted(filter(side.reference.varies_by_version, set(text)))
        if len(varying) != 2:
            return clue
        halves = side.observe_all([Question(text.replace(one, "")) for one in varying])
        rules = list(map(side.accepted_because, halves))
        return (
            replace(clue, accepted_because=rules[0]) if all(rules) and TIES not in rules else clue
        )

    def _count(self, number: int, found: Sequence[tuple[Clue | None, Observation]]) -> bool:
        """A clue gets the tokens that no longer differ without it. True if `core` accepts all."""
        tokens, tallies = [*(_differing_tokens(seen) for _, seen in found), 0], set()
        for at, (clue, _) in enumerate(found):
            key = clue and (clue.accepted_because or clue.signature)
            tally = self.tallies.setdefault(key, LeadTally(number))
            tally.tokens += max(0, tokens[at] - tokens[at + 1])
            tallies.add(tally)
            if clue and clue not in tally.lead.clues and len(tally.lead.clues) < _CLUES_KEPT:
                tally.lead.clues.append(clue)
                tally.lead.origins.append(clue.seen.as_failure(self.slot))
        self.documents[frozenset(tallies)] += 1
        is_accepted = all(tally.accepted_because for tally in tallies)
        outcome = "exact_only" if is_accepted else "differing"
        self.counts.update({f"{outcome}_documents": 1, f"{outcome}_tokens": tokens[0]})
        return is_accepted


def _differing_tokens(seen: Observation) -> int:
    """Those that one answer has and the other lacks, or failing that, those out of place."""
    expected, actual = (side or () for side in seen.values)
    lost, gained = Counter(expected) - Counter(actual), Counter(actual) - Counter(expected)
    count = max(lost.total(), gained.total()) or sum(map(ne, expected, actual))
    # They are reported as a share of upstream's.
    return min(count, len(expected) or 1)

"""The experiments that show which rule a lead breaks: the rules' own inputs, and the faults."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tokcert.diagnosis.evidence import Evidence
from tokcert.diagnosis.examining import Clue, Examiner, Signature
from tokcert.diagnosis.leads import Lead, intricacy
from tokcert.diagnosis.questions import Observation, Question
from tokcert.diagnosis.replaying import replay
from tokcert.diagnosis.side_by_side import WORK_OF_A_SHRINK
from tokcert.faults.fault import Fault

_SHRINKS_PER_RULE = 8
_WORK_ON_PROBES = 10 * WORK_OF_A_SHRINK
LONGEST_PROBE = 2048

Shares = dict[str, float]
"""By rule, the share of its own inputs that fail with one signature."""
Probes = Mapping[str, Sequence[Question]]
"""By rule, the inputs that were written to show it on this model."""


@dataclass
class Namer:
    faults: Sequence[Fault]
    established: list[Fault] = field(default_factory=list)
    """Those that were named already. One of them comes before a new one that fits as well."""

    def name(self, leads: Sequence[Lead], examiner: Examiner, probes: Probes) -> None:
        """The rules' own inputs are asked here, so it does not matter which cases the run had."""
        side = examiner.side
        groups = {lead.clues[0].signature: list(lead.clues) for lead in leads}
        asked, limit = {}, side.work + _WORK_ON_PROBES
        for rule, questions in probes.items():
            if side.has_hung or side.work > limit:
                return  # With some rules untried, none can be named.
            asked[rule] = side.observe_all(questions)
        shares = _witnesses(asked, groups, examiner)
        others = [seen for some in asked.values() for seen in some if seen.expected]
        others += (clue.seen for lead in leads for clue in lead.clues[1:] if clue.trigger)
        others = [seen for seen in others if seen.question.size <= LONGEST_PROBE]
        failing = {rule for one in shares.values() for rule in one}
        likely = failing | {fault.rule for fault in self.established}
        replays = replay(groups, side, self.faults, others, lambda fault: fault.rule in likely)
        evidence: dict[Lead, Evidence] = {}
        for lead in leads:
            signature = lead.clues[0].signature
            ranked = sorted(shares[signature], key=shares[signature].__getitem__, reverse=True)
            evidence[lead] = Evidence(
                lead, ranked, evidence.values(), replays[signature], [*asked], side
            )
        faults = (one.confirmed_fault([]) for one in evidence.values())
        self.established += [one for one in faults if one and one not in self.established]
        confirmed = {lead: one.confirmed_fault(self.established) for lead, one in evidence.items()}
        unexplained = [evidence[lead] for lead in leads if not confirmed[lead]]
        for lead, found in evidence.items():
            lead.named = found.naming(confirmed[lead], unexplained)
            plainest = min(lead.clues, key=lambda one: intricacy(one, side.suite.characters))
            lead.named.stage = side.first_differing_stage(plainest.seen)


def _witnesses(
    asked: Mapping[str, list[Observation]], groups: dict[Signature, list[Clue]], examiner: Examiner
) -> defaultdict[Signature, Shares]:
    """The clues that the rules' own inputs shrink to join `groups`."""
    witnesses = defaultdict[Signature, Shares](dict)
    for rule, observations in asked.items():
        limit, counts = examiner.shrinks + _SHRINKS_PER_RULE, Counter[Signature]()
        failed = (seen for seen in observations if seen.differs)
        for seen in sorted(failed, key=lambda one: one.question.size):
            if examiner.shrinks >= limit or examiner.side.has_hung:
                break
            clues = [one for one in examiner.clues_in(seen) if one.signature in groups]
            counts.update({clue.signature for clue in clues})
            for clue in clues:
                groups[clue.signature].append(clue)
        for signature, count in counts.items():
            witnesses[signature][rule] = count / len(observations)
    return witnesses

"""Naming a cause by the catalogued fault that gives the same wrong answers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from operator import eq

from tokcert.diagnosis.evidence import Candidate, Evidence, likeliest
from tokcert.storage.bundled import bundled
from tokcert.storage.canonical import has_lone_surrogate
from tokcert_generator.authorities.loaded import LoadedModel, Refusal
from tokcert_generator.compare.compared_model import ComparedModel
from tokcert_generator.compare.side_by_side import Ids, Observation, SideBySide
from tokcert_generator.faults.fault import Fault, all_faults
from tokcert_generator.spec.cases import read_cases
from tokcert_generator.swapping.footprint import Footprint
from tokcert_generator.swapping.steps import Swaps, swapped

_LONGEST_PROBE = 40
_WRONG_ANSWERS_TRIED = 300
_QUICK_TO_PARSE = 100_000


@dataclass
class _Faulty:
    fault: Fault
    swaps: Swaps
    reference: LoadedModel
    evidence: Evidence = field(default_factory=Evidence)
    """From the suite's short texts."""

    def answers(self, observations: Sequence[Observation]) -> list[Ids | None]:
        with swapped(self.swaps):
            return [_ids(self.reference, seen.text) for seen in observations]


@dataclass
class LiveFaults:
    pair: SideBySide
    compared: ComparedModel

    def fault_of(self, shrunk: Sequence[Observation]) -> Candidate | None:
        """None unless one rule's fault gives these very answers, and fits the adapter elsewhere."""
        actual = [seen.actual for seen in shrunk]
        alike = [faulty for faulty in self._fitting if faulty.answers(shrunk) == actual]
        reference = self.compared.reference if alike else None
        if not reference or any(_ids(reference, seen.text) != seen.expected for seen in shrunk):
            return None
        best = likeliest(
            Candidate(one.fault.id, one.fault.rule, one.fault.symptom, [one.evidence])
            for one in alike
        )
        return best[0] if len({one.rule for one in best}) == 1 else None

    @cached_property
    def _fitting(self) -> list[_Faulty]:
        """The faults that the adapter seems to have, judged on the suite's short texts."""
        probes = [
            seen
            for seen in self.pair.observe(_short_texts())
            if seen.expected is not None and seen.actual is not None
        ]
        wrong = [seen for seen in probes if seen.differs]
        if not (wrong and self.compared.reference):
            return []
        wrong = wrong[:: 1 + len(wrong) // _WRONG_ANSWERS_TRIED]
        fitting = []
        for faulty in self._candidates(wrong):
            if any(map(eq, faulty.answers(wrong), (seen.actual for seen in wrong))):
                faulty.evidence = self._weigh(probes, faulty.answers(probes))
                if faulty.evidence.fits:
                    fitting.append(faulty)
        return fitting

    def _weigh(self, probes: list[Observation], faulty_answers: list[Ids | None]) -> Evidence:
        evidence = Evidence()
        for seen, ids in zip(probes, faulty_answers, strict=True):
            if ids == seen.expected:
                continue
            if seen.differs:
                evidence.failed += 1
                evidence.same_answers += seen.actual == ids
                evidence.other_answers += seen.actual != ids
            # Under newer Unicode tables, the same mistake affects other code points.
            elif not any(map(self.compared.varies_by_version, seen.text)):
                evidence.passed += 1
        return evidence

    def _candidates(self, wrong: list[Observation]) -> Iterator[_Faulty]:
        """The faults that can touch these texts, unless a large file would be parsed again."""
        model, reloader = self.compared.model, self.compared.reloader
        encoding, fresh = Footprint(), reloader.load({})
        with encoding.recording():
            for seen in wrong:
                _ids(fresh, seen.text)
        is_small = (self.compared.folder / model.path).stat().st_size < _QUICK_TO_PARSE
        for fault in all_faults().values():
            is_used = encoding.uses(fault.step_name) or reloader.footprint.uses(fault.step_name)
            if is_used and (is_small or reloader.is_quick(fault.swaps())):
                swaps, reference = fault.swaps(), None
                with swapped(swaps), suppress(Refusal):
                    reference = reloader.load(swaps)
                if reference:
                    yield _Faulty(fault, swaps, reference)


@cache
def _short_texts() -> list[str]:
    texts = {one.text: None for case in read_cases(bundled("spec")) for one in case.inputs}
    return [one for one in texts if len(one) <= _LONGEST_PROBE and not has_lone_surrogate(one)]


def _ids(reference: LoadedModel, text: str) -> Ids | None:
    try:
        return reference.ids([text])[0]
    except Refusal:
        return None

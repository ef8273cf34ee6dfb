"""Which rule failures fall under, when nothing but the failing cases can say."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from tokcert.diagnosis.catalogue import KnownFault
from tokcert.judging.results import Difference, Results
from tokcert.suite.suite import Suite

_TEXTS_MEASURED = 50


class CaseSizes:
    """A case is small if few things can break it, which the catalogued faults measure.

    A bug also fails larger cases in passing, but few of each rule's inputs. So a rule's smallest
    failing case is weighed with the share of that rule's checks that fail. Plain ids come first,
    and stock models, since a port may fail a tiny model for lack of some other step.
    """

    def __init__(self, suite: Suite, results: Results, faults: Sequence[KnownFault]) -> None:
        self._suite = suite
        self._ways_to_break = Counter(
            case for fault in faults for case in {trace.series.case for trace in fault.traces}
        )
        self._ran: Counter[tuple[str, bool]] = Counter()
        sweeps = {series.case for series in results.exact if series.context}
        sweeps |= {f.batch.slot.case for f in results.failures if f.batch.group.context}
        self._broad = sweeps | {case for case, entry in suite.cases.items() if entry["broad"]}
        for slot, counts in results.counts.items():
            self._ran[self._rule_and_breadth(slot.case)] += counts["passed"] + counts["failed"]

    def rule_of(self, failure: Difference) -> str:
        return self._rule_and_breadth(failure.batch.slot.case)[0]

    def smallest_rule(self, failures: list[Difference]) -> str:
        by_case: dict[str, list[Difference]] = defaultdict(list)
        groups: dict[tuple[str, bool], list[Difference]] = defaultdict(list)
        for failure in failures:
            by_case[failure.batch.slot.case].append(failure)
        for case, members in by_case.items():
            groups[self._rule_and_breadth(case)] += members

        def size(key: tuple[str, bool]) -> tuple[bool, bool, bool, float, int]:
            members = groups[key]
            slots = {failure.batch.slot for failure in members}
            failed = sum(failure.count for failure in members)
            ways = min(self._ways_to_break[slot.case] for slot in slots)
            weight = failed / max(failed, self._ran[key]) / (1 + ways)
            length = min(len(failure.text) for failure in members[:_TEXTS_MEASURED])
            plain = [slot for slot in slots if not slot.feature]
            is_stock = any(self._suite.models[slot.model].is_stock for slot in plain or slots)
            return key[1], not plain, not is_stock, -weight, length

        return min(groups, key=size)[0]

    def _rule_and_breadth(self, case: str) -> tuple[str, bool]:
        """The case's main rule, and whether it exercises much else."""
        return self._suite.cases[case]["rules"][0], case in self._broad

"""The catalogued faults, with the wrong answers that each gave on a suite."""

from dataclasses import dataclass
from typing import Any

from tokcert.judging.results import Series
from tokcert.judging.traces import Trace
from tokcert.suite.suite import FAULTS, Suite


@dataclass(frozen=True)
class KnownFault:
    id: str
    rule: str
    symptom: str
    traces: list[Trace]


def read_known_faults(suite: Suite) -> list[KnownFault]:
    def parse(document: Any) -> list[KnownFault]:
        series = [Series(*row) for row in document["series"]]
        return [
            KnownFault(
                fault["id"],
                fault["rule"],
                fault["symptom"],
                [Trace(series[index], spans, samples) for index, spans, samples in fault["traces"]],
            )
            for fault in document["faults"]
        ]

    return suite.read(FAULTS, "faults", parse) if FAULTS in suite.manifest["files"] else []

"""faults.json: the faults' wrong answers as data, so that the runner needs no reference."""

from collections.abc import Iterator
from typing import Any

from tokcert.judging.results import Series
from tokcert.judging.traces import Trace
from tokcert.storage.canonical import stamp
from tokcert_generator.faults.fault import all_faults
from tokcert_generator.faults.trial import Outcome


def faults_document(outcomes: dict[str, Outcome]) -> dict[str, Any]:
    series = sorted({trace.series for outcome in outcomes.values() for trace in outcome.traces})
    numbers = {one: number for number, one in enumerate(series)}
    faults = [
        {
            "id": fault.id,
            "rule": fault.rule,
            "symptom": fault.symptom,
            "traces": [[numbers[trace.series], *trace[1:]] for trace in outcomes[fault.id].traces],
        }
        for fault in all_faults().values()
    ]
    return stamp("faults") | {"series": list(map(list, series)), "faults": faults}


def read_traces(document: dict[str, Any]) -> Iterator[tuple[str, Trace]]:
    """Each trace in order, with its fault's id."""
    series = [Series(*row) for row in document["series"]]
    for fault in document["faults"]:
        for number, spans, samples in fault["traces"]:
            yield fault["id"], Trace(series[number], spans, samples)

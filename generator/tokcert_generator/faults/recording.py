"""faults.json: the faults' wrong answers as data, so that the runner needs no reference."""

from typing import Any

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

"""Recording faults.json, without the trials whose earlier results still hold."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from tokcert.judging.traces import Trace
from tokcert.suite.groups import Group
from tokcert.suite.suite import FAULTS
from tokcert_generator.faults.recording import faults_document, read_traces
from tokcert_generator.faults.retrial import FaultResult, ModelResults, Retrial
from tokcert_generator.faults.trial import Outcome, default_run
from tokcert_generator.recording.earlier import EarlierOracles
from tokcert_generator.recording.generated_from import GeneratedFrom
from tokcert_generator.workers import run_jobs

_NO_CASE = -1


def record_faults(
    folder: Path, groups: list[Group], earlier: EarlierOracles, now: GeneratedFrom
) -> dict[str, Any]:
    """The document. What the next run needs to know besides is put in `now`."""
    by_model: dict[str, dict[str, list[Group]]] = defaultdict(lambda: defaultdict(list))
    for group in groups:
        by_model[group.model][group.case].append(group)
    same_faults = {one for one, code in now.faults.items() if earlier.then.faults.get(one) == code}
    stored = _stored_results(earlier)
    retrials = {}
    for key in default_run(folder)[1]:
        if stored is None or key in earlier.then.models_that_fail or not earlier.groups(key):
            retrials[key] = Retrial(folder, key)
        else:
            same_cases = _same_cases(by_model[key], earlier.groups(key), earlier)
            cases = list(earlier.groups(key))
            retrials[key] = Retrial(folder, key, stored[key], cases, same_cases, same_faults)
    due = [key for key, retrial in retrials.items() if retrial.is_needed()]
    done = run_jobs("Trying faults on models", Retrial.run, [retrials[key] for key in due])
    results = {key: ModelResults(one.earlier) for key, one in retrials.items()}
    results |= zip(due, done, strict=True)

    outcomes = {fault: Outcome() for fault in now.faults}
    for key, on_model in results.items():
        faults = {one: on_model.faults[one] for one in now.faults if one in on_model.faults}
        for fault, result in faults.items():
            outcomes[fault].traces += [*result.quick, *(result.slow or ())]
        if on_model.reference_fails:
            now.models_that_fail.append(key)
        if any(result.slow is not None for result in faults.values()):
            now.slow_checks[key] = _slow_columns(faults, now)
    return faults_document(outcomes)


def _same_cases(
    new: dict[str, list[Group]], old: dict[str, list[Group]], earlier: EarlierOracles
) -> set[str]:
    def stored(groups: list[Group]) -> list[dict[str, Any]]:
        return [group.to_json() for group in groups]

    return {
        case
        for case in filter(earlier.has_same_case, new.keys() & old.keys())
        if new[case] == old[case] or stored(new[case]) == stored(old[case])
    }


def _slow_columns(results: dict[str, FaultResult], now: GeneratedFrom) -> dict[str, list[int]]:
    faults = {fault: number for number, fault in enumerate(now.faults)}
    cases = {None: _NO_CASE} | {case: number for number, case in enumerate(now.cases)}
    tried = {fault: result for fault, result in results.items() if result.slow is not None}
    return {
        "fault": [faults[fault] for fault in tried],
        "quick_traces": [len(result.quick) for result in tried.values()],
        "plain_failure": [cases[result.plain_failure] for result in tried.values()],
    }


def _stored_results(earlier: EarlierOracles) -> dict[str, dict[str, FaultResult]] | None:
    """By model, then by fault."""
    content = earlier.content(FAULTS) if earlier.has_same_code("faults") else None
    if content is None:
        return None
    traces: dict[tuple[str, str], list[Trace]] = defaultdict(list)
    for fault, trace in read_traces(json.loads(content)):
        traces[trace.series.model, fault].append(trace)
    results: dict[str, dict[str, FaultResult]] = defaultdict(dict)
    for (key, fault), found in traces.items():
        results[key][fault] = FaultResult(found)
    faults, cases = list(earlier.then.faults), list(earlier.then.cases)
    for key, columns in earlier.then.slow_checks.items():
        rows = zip(columns["fault"], columns["quick_traces"], columns["plain_failure"], strict=True)
        for number, quick, case in rows:
            found = traces[key, faults[number]]
            failed = None if case == _NO_CASE else cases[case]
            results[key][faults[number]] = FaultResult(found[:quick], found[quick:], failed)
    return results

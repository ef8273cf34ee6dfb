"""How well diagnosis names a catalogued fault when that fault is withheld from it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tokcert.diagnosis.components import components_of
from tokcert.diagnosis.diagnose import causes_of
from tokcert.faults.fault import Fault, all_faults
from tokcert.judging.plan import Selection, Task
from tokcert.judging.run import ask_and_judge
from tokcert.protocol.session import Subject
from tokcert.suite.suite import Suite
from tokcert_generator.faults.coverage import RuleCoverage
from tokcert_generator.faults.in_process import InProcess
from tokcert_generator.faults.trial import default_run, worth_trying
from tokcert_generator.workers import run_jobs


class DiagnosisScore(NamedTuple):
    fault: str
    rule: str
    model: str
    rules: list[str | None]
    """Of each finding."""
    suspects: list[str]
    """Of the first."""


def score_diagnosis(folder: Path, faults: Sequence[Fault]) -> list[DiagnosisScore]:
    """Each is planted in one model: the first on which a case of its rule catches it."""
    return run_jobs("Diagnosing faults", _diagnosed, [(folder, fault.id) for fault in faults])


def _diagnosed(job: tuple[Path, str]) -> DiagnosisScore:
    folder, fault = job[0], all_faults()[job[1]]
    suite, tasks, coverage = default_run(folder)
    own, others = coverage[fault.rule], [one for one in all_faults().values() if one is not fault]
    for key in _models_of(own, suite):
        task = Task(tasks[key].model, worth_trying(tasks[key].batches, own))
        subject = Subject(lambda: InProcess(fault.swaps()))
        run = ask_and_judge(subject, suite, Selection(own.level), lambda *_, task=task: [task])
        is_general = not components_of(fault.rule)
        if any(is_general or one.batch.slot in own.slots for one in run.results.failures):
            causes = causes_of(run, others)
            named = [cause.naming.rule for cause in causes]
            return DiagnosisScore(fault.id, fault.rule, key, named, causes[0].naming.suspects)
    return DiagnosisScore(fault.id, fault.rule, "", [], [])


def _models_of(coverage: RuleCoverage, suite: Suite) -> list[str]:
    """Stock ones first, then originals before conversions, and then the smallest."""
    models = [suite.models[key] for key in sorted({slot.model for slot in coverage.slots})]
    models.sort(key=lambda one: (not one.is_stock, bool(one.converted_from), suite.size_of(one)))
    return [one.key for one in models]

"""Writing a plan's oracles into an empty folder."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.storage.bundled import bundled
from tokcert.storage.canonical import dump, sha256, stamp
from tokcert.storage.files import read_text, write_atomically
from tokcert.suite.groups import Group
from tokcert.suite.suite import FAULTS, MANIFEST, UNICODE, Suite
from tokcert_generator.faults.fault import all_faults
from tokcert_generator.faults.recording import faults_document
from tokcert_generator.faults.trial import try_faults
from tokcert_generator.recording.documents import manifest_document, oracle_documents
from tokcert_generator.recording.plan import Plan
from tokcert_generator.recording.record import Recorder
from tokcert_generator.recording.sweeps import SweepJob, earlier_file, record_sweep, refusal_of
from tokcert_generator.recording.unicode_file import unicode_document
from tokcert_generator.recording.workers import run_jobs

_PROBLEMS_SHOWN = 40


def generate(plan: Plan, folder: Path, *, reuse: Collection[str] = ()) -> None:
    """`reuse` takes the bundled `faults`, or those of its `sweeps` that ask the same question."""
    digests: dict[str, str] = {}

    def write(name: str, content: bytes | dict[str, Any]) -> None:
        data = content if isinstance(content, bytes) else dump(content).encode()
        write_atomically(folder / name, data)
        digests[name] = sha256(data)

    for path, content in plan.files.items():
        write(path, content)
    unicode = unicode_document()
    groups = _record_cases(plan, folder)
    if plan.is_lenient:
        groups = [group for group in groups if _is_answered(plan, group, folder, unicode["edges"])]
    old, only = (
        Suite() if "sweeps" in reuse else None,
        unicode["edges"] if plan.edges_only else None,
    )
    groups = _record_sweeps(plan, groups, folder, digests, old, only)
    for name in {group.answers for group in groups if group.answers}:
        digests[name] = sha256((folder / name).read_bytes())
    for name, document in oracle_documents(plan, groups, digests).items():
        write(name, document)
    write(UNICODE, stamp("unicode") | unicode)
    write_atomically(folder / MANIFEST, dump(manifest_document(plan, groups, digests)))
    if plan.has_faults:
        # The faults are tried on the oracles just written.
        write(FAULTS, _faults(folder, reuse))
        write_atomically(folder / MANIFEST, dump(manifest_document(plan, groups, digests)))


def _faults(folder: Path, reuse: Collection[str]) -> bytes | dict[str, Any]:
    if "faults" in reuse:
        return read_text(bundled("oracles") / FAULTS).encode()
    return faults_document(try_faults(folder, list(all_faults())))


def _record_cases(plan: Plan, folder: Path) -> list[Group]:
    recorders = [
        Recorder(plan.models[key], cases, folder, plan.variants.get(key, {}), plan.is_lenient)
        for key, cases in plan.cases.items()
    ]
    recordings = run_jobs("Recording models", Recorder.record, recorders)
    if problems := [problem for recording in recordings for problem in recording.problems]:
        more = [f"...and {n} more."] if (n := len(problems) - _PROBLEMS_SHOWN) > 0 else []
        raise InputError("\n".join(problems[:_PROBLEMS_SHOWN] + more))
    plan.notes += (note for recording in recordings for note in recording.notes)
    return [group for recording in recordings for group in recording.groups]


def _is_answered(plan: Plan, group: Group, folder: Path, edges: list[int]) -> bool:
    """A model with no unknown token cannot be swept."""
    job = SweepJob(group, plan.models[group.model], folder, None, edges)
    if refusal := group.is_sweep and refusal_of(job):
        note = f"Upstream refuses some characters on {group.model} ({refusal}), so it is not swept."
        plan.notes += [note] * (note not in plan.notes)
    return not refusal


def _record_sweeps(
    plan: Plan,
    groups: list[Group],
    folder: Path,
    digests: dict[str, str],
    old: Suite | None,
    only: list[int] | None,
) -> list[Group]:
    jobs = []
    for group in (group for group in groups if group.is_sweep):
        model = plan.models[group.model]
        earlier = earlier_file(group, model, digests, old) if old else None
        jobs.append(SweepJob(group, model, folder, earlier, only))
    recorded = iter(run_jobs("Recording sweeps", record_sweep, jobs))
    return [next(recorded) if group.is_sweep else group for group in groups]

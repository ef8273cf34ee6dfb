"""Recording one context over every scalar value."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert.storage.canonical import dump, sha256, stamp
from tokcert.storage.files import read_bytes, write_atomically
from tokcert.suite import sweeps
from tokcert.suite.groups import Group
from tokcert.suite.model import Model
from tokcert.suite.suite import Suite
from tokcert_generator.authorities.loaded import Refusal, load_upstream
from tokcert_generator.recording.core_answers import core_layers

SWEEPS_FOLDER = "sweeps"
_NAME_LENGTH = 16


@dataclass(frozen=True)
class SweepJob:
    group: Group
    model: Model
    folder: Path
    earlier_file: Path | None
    only: list[int] | None = None
    """The code points to record, if not all."""


def record_sweep(job: SweepJob) -> Group:
    """Writes the answers under their digest, so that equal ones are stored once."""
    content = read_bytes(job.earlier_file) if job.earlier_file else _answers_file(job).encode()
    name = f"{SWEEPS_FOLDER}/{sha256(content)[:_NAME_LENGTH]}.json"
    write_atomically(job.folder / name, content)
    return replace(job.group, answers=name)


def refusal_of(job: SweepJob) -> str | None:
    """Why upstream has no answer for some of the code points in `only`, if so."""
    try:
        list(_upstream_answers(job))
    except Refusal as refusal:
        return str(refusal)
    return None


def earlier_file(group: Group, model: Model, digests: dict[str, str], old: Suite) -> Path | None:
    """The file in which older oracles have this sweep of this very model."""
    was = old.models.get(model.key)
    same_files = all(old.manifest["files"].get(path) == digests[path] for path in model.files)
    if was is None or was.options != model.options or not same_files:
        return None
    alike = (one for one in old.groups(was) if one.context == group.context)
    return next((old.folder / one.answers for one in alike), None)


def _answers_file(job: SweepJob) -> str:
    # Millions of small lists, none in a cycle.
    gc.set_threshold(200_000)
    try:
        runs = sweeps.to_runs(_upstream_answers(job))
    except Refusal as refusal:
        raise InputError(
            f"{job.group.case}: upstream cannot sweep {job.model.key} ({refusal}). "
            "Sweep a model that has an answer for every character."
        ) from None
    core = []
    # Without the reference there is no other reading. The manifest notes that.
    with suppress(Refusal):
        core = core_layers(job.group.context, runs, job.model, job.folder, job.only)
    return dump(stamp("sweep") | {"runs": runs, "core": core})


def _upstream_answers(job: SweepJob) -> Iterator[tuple[int, list[int]]]:
    upstream = load_upstream(job.model, job.folder)
    blocks: Sequence[Sequence[int]] = sweeps.blocks() if job.only is None else [job.only]
    for block in blocks:
        yield from zip(block, upstream.ids(sweeps.fill(job.group.context, block)), strict=True)

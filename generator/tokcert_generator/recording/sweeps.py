"""Recording one sweep: upstream's answers, and those that `core` accepts beside them."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert.storage.canonical import dump, stamp
from tokcert.suite.groups import Group
from tokcert.suite.loaded import Refusal
from tokcert.suite.model import Model
from tokcert_generator.recording.core_answers import core_layers
from tokcert_generator.recording.upstream_sweep import upstream_runs


@dataclass(frozen=True)
class SweepJob:
    group: Group
    model: Model
    folder: Path
    only: list[int] | None = None
    """The code points to record, if not all."""
    earlier_file: bytes | None = None
    """A sweep's file whose upstream answers still hold, though its `core` ones may not."""


def record_sweep(job: SweepJob) -> bytes:
    """The content of the sweep's file."""
    try:
        if job.earlier_file:
            runs = json.loads(job.earlier_file)["runs"]
        else:
            runs = upstream_runs(job.group.context, job.model, job.folder, job.only)
    except Refusal as refusal:
        raise InputError(
            f"{job.group.case}: upstream cannot sweep {job.model.key} ({refusal}). "
            "Sweep a model that has an answer for every character."
        ) from None
    core = []
    # If the reference cannot load the model, `core` accepts nothing more. The manifest notes that.
    with suppress(Refusal):
        core = core_layers(job.group.context, runs, job.model, job.folder, job.only)
    return dump(stamp("sweep") | {"runs": runs, "core": core}).encode()

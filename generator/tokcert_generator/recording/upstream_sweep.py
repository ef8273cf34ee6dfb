"""Upstream's answers to one context, filled with each code point."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tokcert.suite import sweeps
from tokcert.suite.model import Model
from tokcert_generator.authorities.authority import load_upstream


def upstream_runs(
    context: str, model: Model, folder: Path, only: Sequence[int] | None
) -> list[sweeps.Run]:
    """For every scalar value, or those in `only`. Raises Refusal if upstream refuses one."""
    return sweeps.to_runs(_answers(context, model, folder, only))


def _answers(
    context: str, model: Model, folder: Path, only: Sequence[int] | None
) -> Iterator[tuple[int, list[int]]]:
    upstream = load_upstream(model, folder)
    blocks: Sequence[Sequence[int]] = sweeps.blocks() if only is None else [only]
    for block in blocks:
        yield from zip(block, upstream.ids(sweeps.fill(context, block)), strict=True)

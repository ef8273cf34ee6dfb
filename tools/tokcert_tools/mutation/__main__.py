"""Prints each mutant that the oracles let through, and then the score."""

import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated

import typer

from tokcert.console.errors import InputError
from tokcert.console.progress import progress
from tokcert.judging.plan import Selection
from tokcert.storage.files import decode_text, read_bytes
from tokcert.suite.suite import Suite
from tokcert_tools.mutation.mutants import Mutant, mutants_of
from tokcert_tools.mutation.trial import (
    KILLED,
    NOT_REACHED,
    SURVIVED,
    TIMED_OUT,
    Trial,
    reference_sources,
)

_SEED = 1


def main(
    modules: Annotated[
        list[str] | None, typer.Argument(help="Only these, such as models.bpe.")
    ] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Only so many, by a seed.")] = None,
    again: Annotated[Path | None, typer.Option(help="Only those in an earlier output.")] = None,
    oracles: Annotated[Path | None, typer.Option(help="Another folder of oracles.")] = None,
    jobs: Annotated[int, typer.Option(min=1)] = 2,
) -> None:
    """Mutate the reference, and put each mutant through the default run at `exact`."""
    try:
        chosen = _choose(modules or [], again)
        _trial(oracles)  # The workers inherit it.
    except InputError as error:
        typer.echo(error, err=True)
        raise typer.Exit(2) from None
    mutants = list(chosen)
    random.Random(_SEED).shuffle(mutants)
    mutants, verdicts = mutants[:sample], {}
    pool = ProcessPoolExecutor(jobs, get_context("fork"))
    try:
        answers = pool.map(_verdict, mutants, [oracles] * len(mutants))
        with progress("Trying mutants", len(mutants)) as advance:
            for mutant, verdict in zip(mutants, answers, strict=True):
                verdicts[mutant] = verdict
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
    for mutant, description in chosen.items():
        if verdicts.get(mutant) in (SURVIVED, NOT_REACHED):
            print(f"{verdicts[mutant]}\t{description}")
    counts = Counter(verdicts.values())
    for verdict in (KILLED, TIMED_OUT, SURVIVED, NOT_REACHED):
        print(f"{counts[verdict]:6,} {verdict}")
    print(f"{(counts[KILLED] + counts[TIMED_OUT]) / len(mutants):6.1%} of {len(mutants):,} caught")


def _choose(modules: list[str], again: Path | None) -> dict[Mutant, str]:
    sources = reference_sources()
    if unknown := set(modules) - sources.keys():
        known = ", ".join(sorted(sources))
        raise InputError(f"The reference has no module {min(unknown)!r}. It has {known}.")
    chosen = {
        mutant: mutant.describe(sources[module])
        for module in sorted(modules or sources)
        for mutant in mutants_of(module, sources[module])
    }
    if again:
        lines = decode_text(read_bytes(again), again).splitlines()
        listed = {line.partition("\t")[2] for line in lines}
        chosen = {mutant: text for mutant, text in chosen.items() if text in listed}
    if not chosen:
        raise InputError("That selects no mutant. Give other modules, or a newer output.")
    return chosen


@cache
def _trial(oracles: Path | None) -> Trial:
    return Trial(Suite(oracles), Selection("exact"))


def _verdict(mutant: Mutant, oracles: Path | None) -> str:
    return _trial(oracles).verdict(mutant)


if __name__ == "__main__":
    typer.run(main)

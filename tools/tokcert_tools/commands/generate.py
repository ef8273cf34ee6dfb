"""`tokcert generate`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from tokcert.errors import InputError

_DIFFERENCES_SHOWN = 60


class Part(str, Enum):
    sweeps = "sweeps"
    faults = "faults"


def generate(
    check: Annotated[bool, typer.Option("--check", help="Compare, and write nothing.")] = False,
    spec: Annotated[Path, typer.Option(metavar="DIR", help="ADRs, cases, models.")] = Path("spec"),
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default, oracles/ beside the spec.")
    ] = None,
    select: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Only these cases. Needs --out.")
    ] = None,
    no_sweeps: Annotated[
        bool, typer.Option("--no-sweeps", help="Leave the sweeps out. Needs --out.")
    ] = False,
    reuse: Annotated[
        list[Part] | None, typer.Option(help="Take these slow parts from the bundled oracles.")
    ] = None,
) -> None:
    """Write, or verify, the oracles. Needs the generate extra, and no network."""
    from tokcert_generator.upstream.pin import require_pinned_upstream

    require_pinned_upstream()

    import tempfile

    from tokcert_generator import generate as generator
    from tokcert_generator.plan import plan_spec
    from tokcert_generator.publish import differences, replacing

    if (select or no_sweeps) and not out:
        raise InputError("A part of the oracles must not replace the whole. Give --out a folder.")
    out = out or spec.resolve().parent / "oracles"
    plan = plan_spec(spec, select=select or (), sweeps=not no_sweeps)
    with tempfile.TemporaryDirectory() if check else replacing(out) as folder:
        generator.generate(plan, Path(folder), reuse=[part.value for part in reuse or ()])
        found = differences(Path(folder), out) if check else []
    for line in found[:_DIFFERENCES_SHOWN]:
        print(line)
    if found:
        print(f"{out}: {len(found):,} differences from the spec. Run `tokcert generate`.")
        raise typer.Exit(1)
    print(f"{out}: {'matches the spec' if check else 'written'}.")

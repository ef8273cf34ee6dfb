"""`tokcert generate`."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from tokcert.console.errors import InputError
from tokcert_tools.commands import options
from tokcert_tools.commands.oracle_choice import overrides_in

_DIFFERENCES_SHOWN = 60


class Part(str, Enum):
    sweeps = "sweeps"


class Extent(str, Enum):
    edges = "edges"
    full = "full"


def generate(
    context: typer.Context,
    check: Annotated[
        bool, typer.Option("--check", help="Work it all out afresh, and compare.")
    ] = False,
    spec: Annotated[
        Path | None, typer.Option(metavar="DIR", help="ADRs, cases, models. By default, spec/.")
    ] = None,
    model: options.ModelSource = None,
    lowercase: options.Lowercase = None,
    pattern: options.Pattern = None,
    sweep: Annotated[
        Extent | None, typer.Option(help="By default, full for a spec and edges for --model alone.")
    ] = None,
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
        list[Part] | None, typer.Option(help="Take this slow part from the bundled oracles.")
    ] = None,
) -> None:
    """Write, or verify, the oracles. Needs the generate extra.

    Only what a change touches is worked out again.

    --model alone takes the bundled cases that fit that model. With --spec, it lets the spec's
    cases name that model.
    """
    import tempfile
    from contextlib import nullcontext

    from tokcert.storage.files import add_attribute
    from tokcert_generator.own_model.model import open_model
    from tokcert_generator.own_model.selection import plan_own_model
    from tokcert_generator.recording import generate as generator
    from tokcert_generator.recording.generated_from import GENERATED_FROM, GeneratedFrom
    from tokcert_generator.recording.plan import plan_spec
    from tokcert_generator.recording.publish import differences, replacing

    if (select or no_sweeps) and not out:
        raise InputError("A part of the oracles must not replace the whole. Give --out a folder.")
    overrides, is_model_alone = overrides_in(context), model is not None and spec is None
    if is_model_alone and (select or no_sweeps or not out):
        raise InputError("--model needs --out, and takes --select or --no-sweeps only with --spec.")
    spec = spec or Path("spec")
    out = out or spec.resolve().parent / "oracles"
    with nullcontext() if model is None else open_model(model, overrides) as own:
        if own and is_model_alone:
            plan = plan_own_model(own, edges_only=sweep != Extent.full)
        else:
            plan = plan_spec(
                spec,
                select=select or (),
                sweeps=not no_sweeps,
                more_models=own.declarations if own else None,
                more_stock=[own.folder / "models"] if own else [],
            )
            plan.edges_only = sweep == Extent.edges
            if own:
                plan.notes += own.notes
                for key in own.variants.keys() & plan.cases.keys():
                    plan.variants[key] = own.variants[key]
                    plan.files |= {
                        one.path: own.files[one.path] for one in own.variants[key].values()
                    }
    with tempfile.TemporaryDirectory() if check else replacing(out) as folder:
        generator.generate(
            plan, Path(folder), earlier=None if check else out, reuse_sweeps=bool(reuse)
        )
        found = differences(Path(folder), out) if check else []
        inputs = GeneratedFrom.read(Path(folder))
    if not check:
        # The files are checked by digest, and a model's may hold a CR.
        add_attribute(out, "* -text")
    for line in found[:_DIFFERENCES_SHOWN]:
        print(line)
    if found:
        print(f"{out}: {len(found):,} differences from the spec. Run `tokcert generate`.")
        raise typer.Exit(1)
    print(f"{out}: {'matches the spec' if check else 'written'}.")
    if check and not GeneratedFrom.read(out).is_borne_out_by(inputs):
        print(
            f"The digests in {GENERATED_FROM} are out of date, though no answer is. "
            "`tokcert generate` renews them."
        )

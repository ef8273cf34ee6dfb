"""`tokcert list`."""

from typing import Annotated

import typer

from tokcert_tools.commands import options


def list_(
    cases: Annotated[bool, typer.Option("--cases", help="Each case and its rules.")] = False,
    rules: Annotated[bool, typer.Option("--rules", help="Each rule in force.")] = False,
    faults: Annotated[bool, typer.Option("--faults", help="Each fault and its rule.")] = False,
    models: Annotated[bool, typer.Option("--models", help="Each model and its profile.")] = False,
    coverage: Annotated[
        bool, typer.Option("--coverage", help="How much of each stock vocabulary is checked.")
    ] = False,
    oracles: options.Oracles = None,
) -> None:
    """List the profiles and the installed adapters, or what an option names."""
    from tokcert.console.text import visible
    from tokcert.faults.fault import all_faults
    from tokcert.suite.suite import Suite
    from tokcert_tools import listing

    suite = Suite(oracles)
    rows = [
        *(listing.cases(suite) if cases else ()),
        *(listing.rules(suite) if rules else ()),
        *((fault.id, fault.rule) for fault in (all_faults().values() if faults else ())),
        *((key, model.profile) for key, model in suite.models.items() if models),
        *(listing.coverage(suite) if coverage else ()),
    ]
    if not (cases or rules or faults or models or coverage):
        rows = listing.overview(suite)
    width = max((len(name) for name, _ in rows), default=0)
    for name, description in rows:
        print(visible(f"{name:<{width}}  {description}".rstrip()))

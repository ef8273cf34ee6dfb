"""`tokcert faults`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from tokcert.console.errors import InputError
from tokcert_tools.commands import options

if TYPE_CHECKING:
    from tokcert_generator.faults.diagnosis_score import DiagnosisScore
    from tokcert_generator.faults.survival import Verdict

_CASES_SHOWN = 3


def faults(
    select: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB", help="Only the faults with such an id or rule."),
    ] = None,
    oracles: options.Oracles = None,
    verbose: Annotated[bool, typer.Option("--verbose", help="List every case.")] = False,
    diagnosis: Annotated[
        bool, typer.Option("--diagnosis", help="Also measure how well each fault is named.")
    ] = False,
    exemptions: Annotated[
        bool,
        typer.Option("--exemptions", help="Only try the claims that no input can show a fault."),
    ] = False,
) -> None:
    """Run each catalogued fault through the suite, and fail if one survives."""
    from fnmatch import fnmatchcase

    from tokcert.faults.fault import all_faults
    from tokcert.storage.bundled import bundled
    from tokcert_generator.faults.diagnosis_score import score_diagnosis
    from tokcert_generator.faults.survival import judge_fault
    from tokcert_generator.faults.trial import default_run, try_faults

    chosen = [
        fault
        for fault in all_faults().values()
        if any(
            fnmatchcase(name, glob) for glob in select or ["*"] for name in (fault.id, fault.rule)
        )
    ]
    if not chosen:
        raise InputError("--select matches no fault. `tokcert list --faults` shows them.")
    folder = oracles or bundled("oracles")
    suite, _, coverage = default_run(folder)
    catches = try_faults(folder, chosen, where_exempt=exemptions)
    verdicts = [judge_fault(one, catches[one.id], suite, coverage[one.rule]) for one in chosen]
    if exemptions:
        raise typer.Exit(1 if _print_refuted_exemptions(verdicts) else 0)
    for verdict in sorted(verdicts, key=lambda verdict: bool(verdict.survives_in)):
        _print_verdict(verdict, verbose)
    survivors = sum(bool(verdict.survives_in) for verdict in verdicts)
    print(f"\n{len(verdicts) - survivors} of {len(verdicts)} faults are caught.")
    if diagnosis:
        _print_scores(score_diagnosis(folder, chosen))
    raise typer.Exit(1 if survivors else 0)


def _print_refuted_exemptions(verdicts: list["Verdict"]) -> int:
    refuted = [(one.fault.id, *caught) for one in verdicts for caught in one.caught_by.items()]
    for fault, profile, cases in refuted:
        print(f"SHOWN  {fault} in {profile}, by {', '.join(cases)}")
    claims = sum(len(one.fault.invisible_on) for one in verdicts)
    print(f"{claims - len(refuted)} of {claims} exemptions hold.")
    return len(refuted)


def _print_verdict(verdict: "Verdict", verbose: bool) -> None:
    fault = verdict.fault
    outcome = "SURVIVED" if verdict.survives_in else "caught"
    print(f"{outcome}  {fault.id}  ({fault.rule}, {verdict.level})")
    for profile, cases in verdict.caught_by.items():
        shown = cases if verbose else cases[:_CASES_SHOWN]
        more = f" and {len(cases) - len(shown)} more" if shown != cases else ""
        print(f"    {profile}: {', '.join(shown)}{more}")
    for profile, reason in fault.invisible_on.items():
        print(f"    {profile}: no input can show it. {reason}")
    for profile in verdict.survives_in:
        print(f"    {profile}: NOT CAUGHT")


def _print_scores(scores: list["DiagnosisScore"]) -> None:
    counts: Counter[str] = Counter()
    for fault, rule, model, rules, suspects in scores:
        first, *later = rules or [None]
        if first not in (None, rule):
            print(f"{fault} ({rule}) on {model} is given {first}")
        counts.update(
            {
                "the first finding names the right rule": first == rule,
                "it names a wrong rule": first not in (None, rule),
                "it names none": first is None,
                "it names none, and suspects the right one": not first and rule in suspects,
                "a later finding names a wrong rule": not {None, rule}.issuperset(later),
                "there is one finding": len(rules) == 1,
            }
        )
    for label, count in counts.items():
        print(f"{count:>4} ({count / len(scores):>6.1%})  withheld: {label}")

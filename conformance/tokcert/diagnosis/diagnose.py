"""One cause per bug, the worst first."""

from collections.abc import Sequence, Set
from functools import partial

from tokcert.diagnosis.adapter_mistakes import find_adapter_mistakes
from tokcert.diagnosis.bulk import explain_bulk, join_wider_causes
from tokcert.diagnosis.catalogue import KnownFault, read_known_faults
from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.coincidence import is_coincidence, with_due_doubt
from tokcert.diagnosis.entries import describe_entries
from tokcert.diagnosis.known_faults import match_known_faults
from tokcert.diagnosis.no_answer import group_errors
from tokcert.diagnosis.plainest import severity
from tokcert.diagnosis.refusals import find_refusals
from tokcert.diagnosis.stages import add_stages
from tokcert.diagnosis.state import gather_state_failures
from tokcert.diagnosis.suspects import RuleEvidence
from tokcert.diagnosis.symptoms import describe_wrong_answers
from tokcert.diagnosis.unknown import group_by_rule
from tokcert.judging.outcomes import summarize
from tokcert.judging.results import Difference, Results
from tokcert.judging.run import Run
from tokcert.suite.model import is_stock_profile
from tokcert.suite.suite import Suite

# An explained cause is the easier to act on, but must not headline a far larger one.
_WORTH_OF_A_NAME = 4
_NARROWED = "A whole run may name the cause: this one left out cases that could rule it out."


def causes_of(run: Run, faults: Sequence[KnownFault] | None = None) -> list[Cause]:
    """Starts the adapter again, to see which failures depend on what came before."""
    if not run.results.failures:
        return []
    causes = diagnose(run.results, run.suite, run.selection.level, faults, _cases_left_out(run))
    if not run.interrupted:
        causes = gather_state_failures(causes, run)
        add_stages(causes, run)
    return causes


def _cases_left_out(run: Run) -> set[str]:
    """Of the profiles that were asked for."""
    suite, selection = run.suite, run.selection
    left_out = {case for case in suite.cases if not selection.has_case(case)}
    if selection.sweep == "none":
        models = (suite.models[key] for key in {slot.model for slot in run.results.counts})
        left_out |= {one.case for model in models for one in suite.groups(model) if one.is_sweep}
    if run.was_cut_short:
        by_case = run.counts_by(lambda slot: slot.case)
        left_out |= {case for case, counts in by_case.items() if summarize(counts)["not_run"]}
    return left_out


def diagnose(
    results: Results,
    suite: Suite,
    level: str,
    faults: Sequence[KnownFault] | None = None,
    left_out: Set[str] = frozenset(),
) -> list[Cause]:
    """`faults` defaults to all that the suite has recorded. The cases `left_out` did not run."""
    if not results.failures:
        return []
    faults = read_known_faults(suite) if faults is None else faults
    testable = [one for one in faults if left_out.isdisjoint(t.series.case for t in one.traces)]
    refusals, left = find_refusals(results, suite)
    bulk = [failure for failure in left if failure.batch.group.is_bulk]
    left = [failure for failure in left if not failure.batch.group.is_bulk]
    # Bulk cases would swamp every share of checks that is weighed below.
    ordinary = _without_bulk(results, suite)
    causes, left = match_known_faults(left, results, suite, testable)
    for cause in list(causes):
        if is_coincidence(cause, left, ordinary, suite, testable):
            causes.remove(cause)
            left = left + cause.failures
    causes = [with_due_doubt(cause, left) for cause in causes]
    left = _join_huge_texts(_join_stretches(left, causes, suite), causes)
    mistakes, left = find_adapter_mistakes(left, ordinary, suite)
    evidence, may_name = RuleEvidence(suite, ordinary, faults, level), not left_out
    errors, wrong = [one for one in left if one.error], [one for one in left if not one.error]
    causes += [*mistakes, *group_errors(errors, evidence, suite, may_name=may_name)]
    describe = partial(describe_wrong_answers, results=ordinary, suite=suite)
    unknown = group_by_rule(wrong, evidence, suite, describe, may_name=may_name)
    bulk = join_wider_causes(bulk, [*causes, *unknown])
    describe = partial(describe_wrong_answers, results=results, suite=suite)
    of_bulk = explain_bulk(bulk, results, suite, testable, describe, may_name=may_name)
    for cause in [*(one for one in unknown if not one.rule), *of_bulk]:
        if entries := describe_entries(cause.failures, suite):
            cause.explanation += f" {entries}"
        if left_out and not cause.rule:
            cause.explanation += f" {_NARROWED}"
    return sorted([*refusals, *causes, *unknown, *of_bulk], key=lambda cause: _rank(cause, suite))


def _without_bulk(results: Results, suite: Suite) -> Results:
    ordinary = Results(failures=[one for one in results.failures if not one.batch.group.is_bulk])
    ordinary.counts |= {s: n for s, n in results.counts.items() if not suite.is_bulk(s.case)}
    ordinary.exact |= {s: n for s, n in results.exact.items() if not suite.is_bulk(s.case)}
    return ordinary


def _join_stretches(left: list[Difference], causes: list[Cause], suite: Suite) -> list[Difference]:
    """Faults are recorded at a sweep's edges, so the rest follows the edges of its category."""
    owners = {
        (failure.series, suite.characters[failure.index].category): cause
        for cause in reversed(causes if left else [])
        for failure in cause.failures
        if failure.is_swept
    }
    still_left: list[Difference] = []
    for failure in left:
        is_stretch = failure.stretch_fingerprint is not None
        key = (failure.series, suite.characters[failure.index].category)
        (owners[key].failures if is_stretch and key in owners else still_left).append(failure)
    return still_left


def _join_huge_texts(left: list[Difference], causes: list[Cause]) -> list[Difference]:
    """Few faults are recorded on huge texts, so a wrong answer follows its model's main fault."""
    still_left: list[Difference] = []
    for failure in left:
        model = failure.batch.slot.model
        suspects = causes if failure.batch.is_huge and not failure.error else ()
        owners = (c for c in suspects if any(f.batch.slot.model == model for f in c.failures))
        owner = next(owners, None)
        (owner.failures if owner else still_left).append(failure)
    return still_left


def _rank(cause: Cause, suite: Suite) -> tuple[bool, int, int]:
    """What costs a stock model its certificate comes before options and features."""
    own = [one for one in cause.failures if not one.batch.group.is_bulk] or cause.failures
    slots = {failure.batch.slot for failure in own}
    stock = {slot for slot in slots if is_stock_profile(slot.profile) and not slot.feature}
    counted = (f for f in own if not stock or f.batch.slot in stock)
    worst = min(severity(failure, suite) for failure in counted)
    weight = 1 if cause.basis == "unknown" else _WORTH_OF_A_NAME
    return not stock, worst, -weight * sum(failure.count for failure in own)

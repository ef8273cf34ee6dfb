"""Finding the failures that depend on earlier requests or on the batch, by asking again."""

from collections.abc import Iterator
from dataclasses import replace

from tokcert.console.errors import AdapterDidNotStart
from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.plainest import plainest
from tokcert.judging.outcomes import Reason
from tokcert.judging.plan import Batch, Selection, Task, in_running_order, plan
from tokcert.judging.results import Difference, Results
from tokcert.judging.run import Run, ask_and_judge
from tokcert.suite.state_rules import RULES_AGAINST_STATE

_ALONE = "This input passes when it is sent alone to a fresh process."
_BATCH = f"The answer depends on the other inputs of its request. {_ALONE}"
_EARLIER = (
    f"The answer depends on earlier requests. {_ALONE} Look for a cache, a buffer or a setting "
    "that outlives a call or a model."
)
_UNSTEADY = f"The answer changes from run to run. {_ALONE} A second run did not repeat the failure."


def gather_state_failures(causes: list[Cause], run: Run) -> list[Cause]:
    """The causes whose example passes alone become one, in the place of the first."""
    stateful = [cause for cause in causes if _passes_alone(_example(cause, run), run)]
    if not stateful:
        return causes
    example = _example(stateful[0], run)
    rerun = next((one for one in _reruns(example, run) if _fails_again(example, one, run)), None)
    if example.aspect != "load" and _is_among(example, _ask(example.batch, run)):
        explanation = _BATCH
    else:
        explanation = _EARLIER if rerun else _UNSTEADY
    rule = _rule_against_state(stateful, run)
    state = Cause(
        rule if rule in run.suite.rules else None,
        explanation,
        [failure for cause in stateful for failure in cause.failures],
        depends_on_state=True,
        example=example,
        rerun=rerun or run.selection,
    )
    if len(stateful) == 1 and stateful[0].rule == state.rule and stateful[0].fault:
        state.fault, state.explanation = (
            stateful[0].fault,
            f"{explanation} {stateful[0].explanation}",
        )
    return [state if one is stateful[0] else one for one in causes if one not in stateful[1:]]


def _rule_against_state(stateful: list[Cause], run: Run) -> str:
    """The widest whose own cases fail. A rule about a feature that the adapter lacks is not it."""
    if stateful[0].rule in RULES_AGAINST_STATE:
        return stateful[0].rule
    rule_of = run.suite.main_rule
    failing = {rule_of(one.batch.slot.case) for cause in stateful for one in cause.failures}
    by_case = run.counts_by(lambda slot: slot.case)
    never_sent = (
        case for case, one in by_case.items() if one[Reason.UNDECLARED_FEATURE] == one["planned"]
    )
    failing -= set(map(rule_of, never_sent)) - {RULES_AGAINST_STATE[0]}
    return next((rule for rule in RULES_AGAINST_STATE if rule in failing), RULES_AGAINST_STATE[0])


def _example(cause: Cause, run: Run) -> Difference:
    cause.example = cause.example or plainest(cause, run.suite)
    return cause.example


def _passes_alone(failure: Difference, run: Run) -> bool:
    # Waiting again would tell nothing, and a declined model has no input to blame.
    if failure.error and failure.error.kind in ("timeout", "unsupported"):
        return False
    alone = replace(failure.batch, indexes=[failure.index], edges_within=None)
    return _ask(alone, run).counts[alone.slot]["passed"] > 0


def _ask(batch: Batch, run: Run) -> Results:
    return _run_afresh([Task(run.suite.models[batch.slot.model], [batch])], run)


def _reruns(failure: Difference, run: Run) -> Iterator[Selection]:
    """Ever more of what came before the failure."""
    slot, whole = failure.batch.slot, run.selection
    sweep = "edges" if whole.sweep == "full" and failure.batch.edges_within is None else whole.sweep
    profiles = [slot.profile] if whole.profiles else []
    yield Selection(whole.level, sweep, profiles, [slot.case])
    yield Selection(whole.level, sweep, [slot.profile], whole.select)
    yield whole


def _fails_again(failure: Difference, selection: Selection, run: Run) -> bool:
    tasks = in_running_order(plan(run.suite, selection))
    return _is_among(failure, _run_afresh(tasks, run, failure))


def _is_among(failure: Difference, results: Results) -> bool:
    return any(_is_same_check(failure, other) for other in results.failures)


def _is_same_check(one: Difference, other: Difference) -> bool:
    return one.index == other.index and one.series == other.series


def _run_afresh(tasks: list[Task], run: Run, until: Difference | None = None) -> Results:
    try:
        again = ask_and_judge(
            replace(run.subject, jobs=1),
            run.suite,
            run.selection,
            lambda implementation, session: tasks,
            stops_at=lambda failure: until is not None and _is_same_check(failure, until),
        )
    except AdapterDidNotStart:
        return Results()
    if again.interrupted:
        raise KeyboardInterrupt
    return again.results

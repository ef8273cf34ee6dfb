"""Finding the failures that depend on earlier requests or on the batch, by asking again."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice

from tokcert.console.errors import AdapterDidNotStart
from tokcert.diagnosis.cause import Cause, Naming
from tokcert.diagnosis.components import RULES_AGAINST_STATE, functions_of
from tokcert.diagnosis.questions import Observation, request_for
from tokcert.judging.outcomes import Reason
from tokcert.judging.plan import Task
from tokcert.judging.results import Difference
from tokcert.judging.run import Run, ask_and_judge
from tokcert.protocol.operations import output_named
from tokcert.protocol.replies import AdapterError
from tokcert.protocol.session import RunStopped

_EVIDENCE = "Sent alone to another process, this input gets another answer."
_BATCH = "the other inputs of its request."
_EARLIER = "earlier requests, or on chance. Look for a cache or a setting that outlives a call."
_FRESH_PROCESSES = 8


def gather_state_failures(causes: list[Cause], run: Run, *, can_ask: bool) -> list[Cause]:
    """The causes whose example passes in a fresh process become one."""
    stateful = [cause for cause in causes if cause.naming.component == "state"]
    others = [cause for cause in causes if cause not in stateful]
    stateful += _passing_afresh(others, run, is_suspected=bool(stateful)) if can_ask else ()
    if not stateful:
        return causes
    first, rule = stateful[0], _rule_against_state(stateful, run)
    source = _BATCH if can_ask and _fails_in_its_batch(first.origin, run) else _EARLIER
    explanation = f"State: your tokenizer's answer depends on {source} {_EVIDENCE}"
    failures = [failure for cause in stateful for failure in cause.failures]
    naming = Naming("state", rule if rule in run.suite.rules else None, code=functions_of(rule))
    state = Cause(naming, explanation, failures, first.example, first.origin)
    return [state, *(cause for cause in causes if cause not in stateful)]


def _passing_afresh(causes: list[Cause], run: Run, *, is_suspected: bool) -> Iterator[Cause]:
    """The examples on one model share a process, unless state has shown itself already."""
    turns: dict[object, list[Cause]] = defaultdict(list)
    for cause in causes:
        if not (cause.example.error and cause.example.error.kind in ("timeout", "unsupported")):
            turns[cause if is_suspected else cause.example.batch.slot.model].append(cause)
    for some in islice(turns.values(), _FRESH_PROCESSES * (1 + 2 * is_suspected)):
        model = run.suite.models[some[0].example.batch.slot.model]
        with closing(run.subject.new_session()) as session, suppress(AdapterError, RunStopped):
            session.load(run.suite.load_request(model, run.implementation.features))
            for cause in some:
                seen = Observation.of(cause.example)
                aspect = seen.question.aspect
                (answer,) = session.ask(request_for([seen.question]))[aspect]
                if output_named(aspect).agrees(cause.example.expected, answer):
                    yield cause


def _rule_against_state(stateful: list[Cause], run: Run) -> str:
    """The widest whose own cases fail. A rule about a feature that the adapter lacks is not it."""
    rule_of = run.suite.main_rule
    failing = {rule_of(one.batch.slot.case) for cause in stateful for one in cause.failures}
    by_case = run.counts_by(lambda slot: slot.case)
    never_sent = (
        case for case, one in by_case.items() if one[Reason.UNDECLARED_FEATURE] == one["planned"]
    )
    failing -= set(map(rule_of, never_sent)) - {RULES_AGAINST_STATE[0]}
    return next((rule for rule in RULES_AGAINST_STATE if rule in failing), RULES_AGAINST_STATE[0])


def _fails_in_its_batch(failure: Difference, run: Run) -> bool:
    tasks = [Task(run.suite.models[failure.batch.slot.model], [failure.batch])]
    with suppress(AdapterDidNotStart):
        again = ask_and_judge(
            replace(run.subject, jobs=1), run.suite, run.selection, lambda *_: tasks
        )
        return any(one.index == failure.index for one in again.results.failures)
    return False

"""One cause for each bug, the most harmful first. docs/architecture.md has the method."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

from tokcert.console.progress import progress
from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.chat.causes import ChatInvestigation
from tokcert.diagnosis.entries import describe_entries
from tokcert.diagnosis.investigation import Investigation
from tokcert.diagnosis.leads import cause_of, joined
from tokcert.diagnosis.naming import Namer
from tokcert.diagnosis.refusals import find_refusals
from tokcert.diagnosis.state import gather_state_failures
from tokcert.faults.fault import Fault, all_faults
from tokcert.judging.plan import Batch
from tokcert.judging.run import Run
from tokcert.suite.model import is_stock_profile

_LARGE_FILE = 4 << 20


def causes_of(run: Run, faults: Iterable[Fault] | None = None) -> list[Cause]:
    """Starts the adapter again, unless the run was interrupted. `faults` are those to replay."""
    suite = run.suite
    in_chat = [one for one in run.results.failures if one.batch.group.is_chat]
    others = [one for one in run.results.failures if not one.batch.group.is_chat]
    refusals, failures = find_refusals(replace(run.results, failures=others), suite)
    by_model = defaultdict(list)
    for failure in failures:
        by_model[failure.batch.slot.model].append(failure)
    # A bug is named on the first model that shows it, and a large one is slow to load.
    models = [suite.models[key] for key in by_model]
    models.sort(key=lambda one: (not one.is_stock, suite.size_of(one) > _LARGE_FILE))
    catalogue = all_faults().values() if faults is None else faults
    # A finding can name only a rule that its suite describes.
    known = [fault for fault in catalogue if fault.rule in suite.rules]
    session = run.subject.new_session()
    investigation = Investigation(run, session, Namer(known), can_ask=not run.interrupted)
    with closing(session):
        with progress("Diagnosing", len(models)) as advance:
            for model in models:
                investigation.examine(model, by_model[model.key])
                advance(1)
        chat = ChatInvestigation(run, session, known, can_ask=not run.interrupted)
        of_chat = chat.causes(in_chat) if in_chat else []
    leads = (lead for lead in investigation.leads if lead.failures)
    causes = [cause_of(some, suite.characters) for some in joined(leads)]
    for cause in causes:
        case = suite.cases[cause.origin.batch.slot.case]
        if not (cause.is_examined or case["broad"]):
            cause.naming.suspects = case["rules"][:1]
        # Where even `a` is wrong, a list of entries would point away from the cause.
        if cause.naming.component == "model" and cause.example.text != "a":
            cause.explanation += describe_entries(cause.failures, suite)
    causes = sorted([*causes, *of_chat], key=_harm)
    causes = gather_state_failures(causes, run, can_ask=investigation.can_ask and chat.can_ask)
    return sorted([*refusals, *causes], key=_harm)


def _harm(cause: Cause) -> tuple[bool, bool, int, int, int]:
    """What costs a stock model its certificate comes first, and then the commonest text."""
    batches = [failure.batch for failure in cause.failures]
    stock = [one for one in batches if is_stock_profile(one.slot.profile) and _is_plain(one)]
    written = sum(not (one.group.is_bulk or one.group.is_sweep) for one in stock or batches)
    count = sum(failure.count for failure in cause.failures)
    return not stock, not cause.is_examined, cause.severity, -written, -count


def _is_plain(batch: Batch) -> bool:
    return batch.group.is_chat or not batch.slot.feature

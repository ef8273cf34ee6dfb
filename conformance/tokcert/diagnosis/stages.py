"""Finding the first stage at which an adapter's answer differs from upstream's."""

from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.protocol.operations import stages
from tokcert.protocol.replies import AdapterError
from tokcert.protocol.session import RunStopped, Session
from tokcert.reports.types import Stage


def first_differing_stage(failure: Difference, run: Run, session: Session) -> Stage | None:
    features, record = run.implementation.features, failure.record
    recorded = [stage for stage in stages() if stage.output.name in record.stages]
    offered = [stage for stage in recorded if stage.feature in features]
    if failure.aspect != "ids" or failure.error or not offered:
        return None
    model = run.suite.models[failure.series.model]
    try:
        session.load(run.suite.load_request(model, features))
        for stage in offered:
            expected = record.stages[stage.output.name]
            (actual,) = session.ask(stage.request([record.text]))[stage.output.name]
            if actual != expected:
                return Stage(name=stage.name, text=record.text, expected=expected, actual=actual)
    except (AdapterError, RunStopped):
        # These operations only help. They never fail a check.
        return None
    if offered != recorded:
        return None
    return Stage(name="model", text=record.text, expected=None, actual=None)

"""Finding the first stage at which an adapter's answer differs from upstream's."""

from contextlib import closing

from tokcert.diagnosis.cause import Cause, Stage
from tokcert.diagnosis.plainest import intricacy, telling_failures
from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.protocol.operations import stages
from tokcert.protocol.replies import AdapterError
from tokcert.protocol.session import RunStopped, Session


def add_stages(causes: list[Cause], run: Run) -> None:
    with closing(run.subject.new_session()) as session:
        for cause in causes:
            telling = telling_failures(cause, run.suite)
            staged = [one for one in telling if not one.is_swept and one.record.stages]
            if staged and not (cause.depends_on_state or cause.is_refusal):
                simplest = min(staged, key=lambda failure: intricacy(failure, run.suite))
                cause.stage = _first_differing_stage(simplest, run, session)


def _first_differing_stage(failure: Difference, run: Run, session: Session) -> Stage | None:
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

"""Finding the first stage at which an adapter parts from upstream."""

from typing import Any

from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.protocol.replies import AdapterError
from tokcert.protocol.session import RunStopped, Session

# The operation, which is also the feature; the key in a record; the key in a reply.
_STAGES = (("normalize", "normalized", "texts"), ("pre_tokenize", "pieces", "pieces"))


def first_differing_stage(failure: Difference, run: Run, session: Session) -> dict[str, Any] | None:
    features, record = run.implementation.features, failure.record
    known = [stage for stage in _STAGES if stage[1] in record]
    offered = [stage for stage in known if stage[0] in features]
    if failure.aspect != "ids" or failure.error or not offered:
        return None
    model = run.suite.models[failure.series.model]
    folder = run.suite.model_folder(model)
    try:
        session.load(model.load_request(folder, added_tokens="added_tokens" in features))
        for op, record_key, reply_key in offered:
            actual = session.ask({"op": op, "texts": [record["text"]]})[reply_key][0]
            if actual != record[record_key]:
                return _stage(op, record["text"], record[record_key], actual)
    except (AdapterError, RunStopped):
        # These operations only help. They never fail a check.
        return None
    return _stage("model", record["text"], None, None) if offered == known else None


def _stage(name: str, text: str, expected: Any, actual: Any) -> dict[str, Any]:
    return {"name": name, "text": text, "expected": expected, "actual": actual}

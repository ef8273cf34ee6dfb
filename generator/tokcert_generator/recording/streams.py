"""Recording a stream: the text that `decode` gives and, where upstream streams, its chunks."""

from tokcert.protocol.operations import SKIP_SPECIAL, STREAM
from tokcert.suite.groups import Group
from tokcert.suite.loaded import LoadedModel, Refusal
from tokcert.suite.records import Alternative, Record
from tokcert_generator.authorities.answers import answer_to
from tokcert_generator.authorities.authority import authority_of
from tokcert_generator.spec.cases import Input

ANY_TIMING, UNFINISHED = "0252.chunk-timing", "unfinished-character"
_REPLACEMENT = "\ufffd"


def stream_record(one: Input, ids: list[int], group: Group, upstream: LoadedModel) -> Record | None:
    """`ids` are those of the prompt and the text together. None if there is nothing to ask."""
    prompt = None if one.prompt is None else upstream.ids([one.prompt])[0]
    start, end = len(prompt or ()), len(ids) - one.drop_last
    skips = SKIP_SPECIAL.name in group.parameters
    whole, shown = upstream.decode([ids[:end], ids[:start]], skip_special=skips)
    if ids[:start] != (prompt or []) or end < start or not whole.startswith(shown):
        return None
    record, text = Record(ids[start:end], prompt), whole[len(shown) :]
    finished = text.rstrip(_REPLACEMENT) if one.drop_last else text
    right_texts = list(dict.fromkeys([text, finished]))
    if STREAM.name not in authority_of(upstream.model.format).operations:
        record.answer = {"chunks": text}
        record.variants = [Alternative(UNFINISHED, {"chunks": other}) for other in right_texts[1:]]
        return record
    try:
        record.answer = answer_to(record, group, upstream)
    except Refusal:
        return None
    chunks = record.answer["chunks"]
    if "".join(chunks) not in right_texts:
        return None
    if rest := text.removeprefix("".join(chunks)):
        record.variants = [Alternative(UNFINISHED, {"chunks": [*chunks[:-1], rest]})]
    record.core = [Alternative(ANY_TIMING, {"chunks": right}) for right in right_texts]
    return record

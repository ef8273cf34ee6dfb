"""Telling another model from a faulty copy of this one, so as to say that once and stop."""

from contextlib import closing
from pathlib import Path
from random import Random

from tokcert.console.errors import AdapterDidNotStart, InputError
from tokcert.console.text import quoted
from tokcert.protocol.batches import answers_to
from tokcert.protocol.operations import ENCODE
from tokcert.protocol.session import Subject
from tokcert.suite.loaded import Refusal
from tokcert.suite.model import Model, read_vocabulary
from tokcert_generator.authorities.authority import load_upstream
from tokcert_generator.own_model.shipped import ShippedModel
from tokcert_generator.recording.derive import gather

_SAMPLE = 200
_FEWEST_WORDS = 8
_LEAST_SHARE = 0.5


def refuse_other_file(copy: ShippedModel, original: ShippedModel, given: str) -> None:
    share = len(original.ids.keys() & copy.ids.keys()) / max(len(original.ids), 1)
    if share < _LEAST_SHARE:
        raise InputError(
            f"{copy.main.name}: has {share:.0%} of the entries of {given}, so it was converted "
            "from another model. Give that as --model."
        )


def refuse_other_server(subject: Subject, model: Model, folder: Path) -> None:
    """Few bugs lose a word's own id, when the word is plain letters and follows another."""
    upstream = load_upstream(model, folder)
    try:
        sample = gather(upstream, read_vocabulary(model, folder), _SAMPLE, Random(0)).words
        words = [word for word in map(str.strip, sample) if word.isalpha() and word.isascii()]
        texts = [f"a {word}" for word in words]
        expected = upstream.ids(texts)
    except Refusal:
        return
    answers = _ask(subject, texts) if len(texts) >= _FEWEST_WORDS else []
    wrong = [
        (text, right, ids)
        for text, right, ids in zip(texts, expected, answers, strict=False)
        if right and ids is not None and right[-1] not in ids
    ]
    if len(wrong) > len(texts) * (1 - _LEAST_SHARE):
        text, right, ids = wrong[0]
        raise InputError(
            f"The server seems to hold another model than {model.name}: {len(wrong)} of "
            f"{len(texts)} plain words get other ids. {quoted(text)} gives {ids}, not {right}. "
            "Give the model that it serves as --model."
        )


def _ask(subject: Subject, texts: list[str]) -> list[list[int] | None]:
    with closing(subject.new_session()) as session:
        answers = answers_to(ENCODE.request(texts), session)
    if answers.stopped:
        raise AdapterDidNotStart(str(answers.stopped))
    return answers.columns["ids"]

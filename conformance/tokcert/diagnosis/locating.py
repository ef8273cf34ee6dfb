"""Which component gets a shrunk example wrong. Each test is one that a maintainer would try."""

from collections.abc import Callable
from dataclasses import dataclass

from tokcert.console.text import counted, first_difference, quoted
from tokcert.diagnosis.cause import Component
from tokcert.diagnosis.changes import (
    Change,
    classes_of,
    edit,
    edit_in_words,
    quoted_pieces,
    verb_of,
)
from tokcert.diagnosis.encoding import Encoding
from tokcert.diagnosis.questions import Observation, Question, gist
from tokcert.diagnosis.stages import Stages
from tokcert.protocol.operations import LITERAL_SPECIAL
from tokcert.suite.characters import Characters

LONG = 256
"""An input that cannot be made shorter than this fails for its length."""

UNEXAMINED, ANY_TEXT = "unexamined", "any text"

_OF_OUTPUT: dict[str, tuple[Component, ...]] = {
    "tokens": ("model", "post_process"),
    "type_ids": ("post_process", "truncate"),
    "attention_mask": ("truncate", "post_process"),
    "overflow": ("truncate",),
    "offsets": ("offsets",),
    "word_ids": ("offsets",),
    "decoded": ("decode",),
    "chunks": ("stream",),
}
_NO_ANSWER = {
    "error": "answers with an error",
    "unsupported": "declines what it was asked to be certified for",
    "malformed": "gives an answer of the wrong shape",
    "crash": "crashes",
    "timeout": "does not answer in time",
}


def at_first_sight(seen: Observation) -> Change:
    """All that can be said with no experiment."""
    aspect = seen.question.aspect
    components = _OF_OUTPUT.get(aspect, ())
    if seen.error:
        return Change(components, gist(seen.error), aspect, f"{_NO_ANSWER[seen.error.kind]}.")
    return Change(components, UNEXAMINED, aspect, f"gives other {aspect} than upstream.")


@dataclass
class Locator:
    stages: Stages
    characters: Characters
    observe: Callable[[Question], Observation]
    can_decode: bool

    def change_in(self, seen: Observation) -> Change:
        change, size = self._change_in(seen), seen.question.size
        if size <= LONG:
            return change
        unit = "character" if isinstance(seen.question.input, str) else "id"
        words = f"{change.words} The shortest input found to fail has {counted(size, unit)}."
        return change._replace(kind=change.kind if seen.error else "long", subject="", words=words)

    def _change_in(self, seen: Observation) -> Change:
        question = seen.question
        if seen.error:
            return self._unanswered(seen)
        if not isinstance(question.input, str):
            return self._decoded(seen)
        if question.aspect != "ids":
            return self._beside_ids(seen)
        expected, actual = seen.values
        if strangers := [one for one in actual if self.stages.vocabulary.spell([one]) == [None]]:
            words = f"gives the id {strangers[0]}, which the vocabulary lacks."
            is_added = not self.stages.special_ids.isdisjoint(expected)
            return Change(("added_tokens",) if is_added else ("model",), "invents", "", words)
        if components := self._around_the_text(question, expected, actual):
            return self._in_tokens(components, seen)
        return Encoding(self.stages, self.characters, self.observe, seen).change()

    def _around_the_text(
        self, question: Question, expected: list[int], actual: list[int]
    ) -> tuple[Component, ...]:
        """Empty if the trouble is in how an ordinary stretch of text becomes ids."""
        stages, text = self.stages, question.input
        removed, inserted = edit(expected, actual)
        is_cut_short = question.size > LONG and removed and not inserted
        if LITERAL_SPECIAL.name in question.flags:
            return ("added_tokens",)
        if _settings(question):
            is_limit = stages.has_limits or is_cut_short
            return ("truncate", "post_process") if is_limit else ("post_process", "truncate")
        if stages.has_limits and stages.unlimited_ids(text) != expected:
            return ("truncate",)
        ends = expected[: len(actual)], expected[len(removed) :]
        if is_cut_short and actual in ends and len(text.split()) > 1:
            return "truncate", "split"
        unasked = stages.special_ids.intersection(actual).difference(expected)
        if unasked and text in ("", "a") and [x for x in actual if x not in unasked] == expected:
            is_padded = len(actual) - len(expected) > len(unasked)
            return ("truncate", "post_process") if is_padded else ("post_process", "truncate")
        nearby = expected if question.size <= LONG else removed
        spellings = stages.vocabulary.spell(sorted(unasked))
        has_added = question.size <= LONG and stages.has_added_token(text)
        if has_added or not stages.special_ids.isdisjoint(nearby):
            return ("added_tokens",)
        if any(one and one.lower() in stages.normalized(text).lower() for one in spellings):
            return "added_tokens", "model"
        return ()

    def _in_tokens(self, components: tuple[Component, ...], seen: Observation) -> Change:
        removed, inserted = edit(*seen.values)
        right, wrong = (quoted_pieces(self.stages.spelled(ids)) for ids in (removed, inserted))
        if right == wrong:
            right, wrong = (f"{right} {ids!s:.80}" for ids in (removed, inserted))
        verb, question = verb_of(removed, inserted), seen.question
        words = {
            "turns": f"gives {wrong} where upstream gives {right}.",
            "drops": f"leaves out {right}.",
            "adds": f"adds {wrong}, which upstream does not.",
        }[verb]
        special = self.stages.special_ids
        what = "token" if not special.isdisjoint([*removed, *inserted]) else "beside it"
        if components[0] == "added_tokens" and what == "token":
            verb = "misses" if special.intersection(removed) else "finds"
        return Change(components, f"{verb} {what} {_settings(question)}", "", words)

    def _unanswered(self, seen: Observation) -> Change:
        change, question = at_first_sight(seen), seen.question
        if isinstance(question.input, str) and self.observe(question._replace(input="a")).error:
            return change._replace(subject=ANY_TEXT)
        if question.aspect != "ids":
            return self._when_decoded_at_once(question) or change
        if question.flags or question.second_input is not None:
            return change._replace(components=self._around_the_text(question, [], []))
        if self.stages.has_added_token(question.input):
            return change._replace(components=("added_tokens",))
        normalized = self.stages.normalized(question.input)
        if normalized != question.input and not self.observe(Question(normalized)).differs:
            words = f"{change.words} It is right on {quoted(normalized)}, the normalized text."
            return change._replace(components=("normalize",), words=words)
        return change

    def _decoded(self, seen: Observation) -> Change:
        question, (expected, actual) = seen.question, seen.values
        components = _OF_OUTPUT[question.aspect]
        if not isinstance(expected, str):
            return Change(components, "timing", "", "gives the right text in other chunks.")
        if change := self._when_decoded_at_once(question):
            return change
        removed, inserted = edit(expected, actual)
        is_special = not self.stages.special_ids.isdisjoint(question.input)
        subject = "special" if is_special else classes_of(removed or inserted, self.characters)
        place = "at the start" if not first_difference(expected, actual) else "further on"
        kind = f"{verb_of(removed, inserted)} {_settings(question)}"
        words = f"{edit_in_words(removed, inserted)} in what should be {quoted(expected)}."
        return Change(components, kind, f"{subject} {place}", words)

    def _when_decoded_at_once(self, question: Question) -> Change | None:
        """No stream is right over a wrong decoder."""
        if question.aspect != "chunks" or not self.can_decode:
            return None
        ids = (*(question.second_input or ()), *question.input)
        at_once = self.observe(Question(ids, "decoded", flags=question.flags))
        return self._change_in(at_once) if at_once.differs else None

    def _beside_ids(self, seen: Observation) -> Change:
        question, (expected, actual) = seen.question, seen.values
        at, name = first_difference(expected, actual), question.aspect
        if at < min(len(expected), len(actual)):
            detail = f"{actual[at]!r:.80} for {expected[at]!r:.80} at position {at}"
        else:
            detail = f"{len(actual):,} of them for {len(expected):,}"
        text = question.input
        subject = "added" if self.stages.has_added_token(text) else f"ASCII: {text.isascii()}"
        words = f"gives the right ids and other {name}: {detail}."
        return Change(_OF_OUTPUT[name], f"{name} {_settings(question)}", subject, words)


def _settings(question: Question) -> str:
    return " ".join([*sorted(question.flags), *["pair"] * (question.second_input is not None)])

"""Whether wrong ids for ordinary text come from normalizing, from splitting or from the model."""

from collections.abc import Callable, Iterator
from itertools import accumulate, groupby, islice

import regex

from tokcert.console.text import quoted
from tokcert.diagnosis.cause import Component
from tokcert.diagnosis.changes import (
    Change,
    classes_of,
    edit,
    edit_in_words,
    quoted_pieces,
    verb_of,
)
from tokcert.diagnosis.questions import Observation, Question
from tokcert.diagnosis.stages import UNKNOWN, Stages
from tokcert.suite.characters import Characters

_LONGEST_TRIED = 2048
_ALIKE_ENTRIES = 8
_SHORT_RUN = 4
_ORDINARY_TEXT = "the 12 cats sat, and then ran."


class Encoding:
    """The example is shrunk, so each part of it passes alone."""

    def __init__(
        self,
        stages: Stages,
        characters: Characters,
        observe: Callable[[Question], Observation],
        seen: Observation,
    ) -> None:
        self._stages, self._characters, self._observe = stages, characters, observe
        self._text: str = seen.question.input
        self._expected, self._actual = seen.values
        self._normalized = stages.normalized(self._text)
        self._pieces = stages.pieces(self._text)
        # A port that has lost its unknown id gives another special token in its place.
        unasked = stages.special_ids.difference(self._expected)
        self._tokens = stages.spelled([-1 if id in unasked else id for id in self._actual])
        self._right, self._wrong = (self._joined(one) for one in (self._pieces, self._tokens))
        self._has_unknown = any(token.endswith(UNKNOWN) for token in self._tokens)

    def change(self) -> Change:
        return (
            self._in_every_id()
            or self._passes_when_normalized()
            or self._spells_other_text()
            or self._cuts_elsewhere()
            or self._in_the_model()
        )

    def _in_every_id(self) -> Change | None:
        if self._text != "a":
            return None
        expected, actual = self._observe(Question(_ORDINARY_TEXT)).values
        if not expected or actual is None:
            return None
        if actual == self._actual:
            return Change((), "constant", "", "gives the same ids whatever the text.")
        shifts = {wrong - right for right, wrong in zip(expected, actual, strict=False)}
        if len(expected) == len(actual) and len(shifts) == 1 and (shift := shifts.pop()):
            return Change(("model",), "shifts", "", f"gives ids that are all off by {shift}.")
        return None

    def _passes_when_normalized(self) -> Change | None:
        text, normalized = self._text, self._normalized
        if normalized == text or len(text) > _LONGEST_TRIED:
            return None
        has_same_words = text.split() == normalized.split() and len(text) == len(normalized)
        if self._stages.marks_words and has_same_words:
            return None  # One space for another: what is left to go wrong is the split.
        again = self._observe(Question(normalized))
        if again.differs or again.values[0] != self._expected:
            return None
        removed, inserted = edit(text, normalized)
        upstream = f"Upstream {edit_in_words(removed, inserted)}"
        kind = "case" if text.lower() == normalized else verb_of(removed, inserted)
        subject = classes_of(removed or text, self._characters)
        read, right = map(self._as_read, (self._tokens, self._pieces))
        if self._has_unknown or read.split() == text.split():
            words = f"is wrong on {quoted(text)}, and right on {quoted(normalized)}. {upstream}."
            if removed and not inserted and (self._stages.marks_words or removed in self._wrong):
                words = f"keeps {quoted(removed)}, which upstream drops from {quoted(text)}."
            return Change(("normalize", "split"), f"misses {kind}", subject, words)
        words = f"reads {quoted(text)} as {quoted(read)}, and upstream as {quoted(right)}."
        return Change(("normalize",), f"mistakes {kind}", subject, words)

    def _spells_other_text(self) -> Change | None:
        if self._has_unknown or self._right == self._wrong:
            return None
        removed, inserted = edit(self._right, self._wrong)
        text, verb = self._text, verb_of(removed, inserted)
        components = self._who_changes(removed, inserted)
        # What happens only beside certain characters is not the same as what happens beside others.
        is_literal = self._normalized == text and text.isascii() and text.split() == [text]
        if components[0] == "normalize" and is_literal and text.replace(removed, "", 1).strip("a"):
            verb += f" in {text}"
        words = f"{edit_in_words(removed, inserted)} in {quoted(text)}."
        return Change(components, verb, classes_of(removed or inserted, self._characters), words)

    def _who_changes(self, removed: str, inserted: str) -> tuple[Component, ...]:
        stages = self._stages
        if not (removed + inserted).strip():
            if stages.is_sentencepiece:
                return ("normalize",)
            is_prefix = (removed + inserted) == " " and self._wrong.lstrip() == self._right.lstrip()
            if stages.has_metaspace or (is_prefix and not self._text.isspace()):
                return "split", "normalize"
        if not self._pieces:
            return "split", "normalize"
        if any("\udc80" <= one <= "\udcff" for one in self._wrong):
            return ("model",)
        if self._normalized != self._text or len(self._text) > _LONGEST_TRIED:
            return "normalize", "model", "split"
        # What a normalizer changes, the later steps never see, so the neighbours close up.
        inside, closed = (self._observe(Question(f"th{one}e")) for one in (removed, inserted))
        if not inside.differs or inside.error or inside.actual == closed.actual:
            return "normalize", "split", "model"
        if stages.has_no_entry_for(self._expected):
            return "model", "normalize"
        spelt, closed_up = self._spelt(inside), self._spelt(closed)
        if spelt == closed_up and not (inserted or stages.is_sentencepiece):
            return "split", "model", "normalize"
        is_cut_off = spelt != closed_up and closed_up.startswith(spelt)
        return ("normalize", "model") if is_cut_off else ("model", "normalize")

    def _spelt(self, seen: Observation) -> str:
        return self._joined(self._stages.spelled(seen.values[1] or ()))

    def _cuts_elsewhere(self) -> Change | None:
        stages, pieces = self._stages, self._pieces
        classes = groupby(classes_of(one, self._characters) for one in self._text)
        text, shape = quoted(self._text), " ".join(name for name, _ in classes)
        if not pieces:
            said = f"gives tokens for {text}, which upstream leaves out of every piece."
            return Change(("split", "normalize"), "keeps", shape, said)
        if stages.marks_words:
            words = b"".join(self._tokens).split()
            is_joined = len(words) < len(pieces)
            is_elsewhere = is_joined or (len(words) > len(pieces) and self._ends_words())
        else:
            is_joined = not set(_ends(pieces)) <= set(_ends(self._tokens))
            is_elsewhere = len(pieces) != 1 or self._never_emits_such_entries()
        if not is_elsewhere:
            return None
        given = quoted_pieces([piece.strip() for piece in pieces] if stages.marks_words else pieces)
        said = f"does not cut {text} as upstream does, into {given}."
        if len(pieces) == 1:
            said = f"cuts {given}, which upstream keeps as one piece."
        components: tuple[Component, ...] = ("split", "model")
        components += ("normalize",) if stages.marks_words else ()
        return Change(components, "joins" if is_joined else "cuts", shape, said)

    def _ends_words(self) -> bool:
        """A model too may start a word anew: within plain letters, or at what it cannot spell."""
        if _is_plain_word(self._text):
            return False
        if not self._has_unknown:
            return True
        actual = self._observe(Question(f"{self._text} a{self._text}a")).values[1]
        spelt = self._stages.spelled(actual or ())
        return spelt[-1:] == [b" a"] or not self._tokens[-1].endswith(UNKNOWN)

    def _never_emits_such_entries(self) -> bool:
        """A splitter cuts every entry of one shape, and a model loses some."""
        word = self._right
        if word.isspace() and len(word) <= _SHORT_RUN and not self._stages.is_sentencepiece:
            return True
        if self._has_unknown or len(self._tokens) < 2 or not all(map(_is_whole, self._tokens)):
            return False
        # A splitter that cuts this shape would have let it shrink further.
        if _is_plain_word(word.strip()) or len(word) > 2 * _SHORT_RUN:
            return False
        seen = (self._observe(Question(one)) for one in self._entries_shaped_as(word))
        tried = list(islice((one for one in seen if one.expected), _ALIKE_ENTRIES))
        return len(tried) > (not word.isspace()) and all(one.differs for one in tried)

    def _entries_shaped_as(self, word: str) -> Iterator[str]:
        """With the same runs of categories, in ASCII or outside it, and no shorter."""
        kinds = ((self._characters[ord(one)].category, one.isascii()) for one in word)
        shape = "".join(
            rf"[\p{{{category}}}{'&&' if is_ascii else '--'}\p{{ASCII}}]+"
            for (category, is_ascii), _ in groupby(kinds)
        )
        for entry in filter(regex.compile(shape, regex.V1).fullmatch, self._stages.entries):
            if len(entry) >= len(word):
                text = self._stages.text_giving(entry)
                if self._stages.pieces(text) == [entry.encode()]:
                    yield text

    def _in_the_model(self) -> Change:
        right = self._stages.spelled(self._expected)
        piece = quoted(self._right, has_bytes=True)
        expected, actual = (b"".join(side).count(UNKNOWN) for side in (right, self._tokens))
        if right == self._tokens:
            words = f"gives other ids for the same tokens, {quoted_pieces(right)}."
            return Change(("model",), "other ids", "", words)
        if expected == actual:
            words = f"gives other tokens for {piece}, which is one piece to upstream."
            return Change(("model", "split"), "other tokens", "", words)
        kind = "more" if actual > expected else "fewer"
        words = f"gives {kind} unknown tokens than upstream for the piece {piece}."
        return Change(("model", "normalize"), f"{kind} unknown", "", words)

    def _joined(self, parts: list[bytes]) -> str:
        data = b"".join(parts)
        data = data.replace(b" ", b"") if self._stages.marks_words else data
        return data.decode(errors="surrogateescape")

    def _as_read(self, parts: list[bytes]) -> str:
        return b"".join(parts).decode(errors="replace").strip(" " * self._stages.marks_words)


def _ends(parts: list[bytes]) -> Iterator[int]:
    return accumulate(map(len, parts))


def _is_whole(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def _is_plain_word(text: str) -> bool:
    return text.isascii() and text.isalpha() and text.islower()

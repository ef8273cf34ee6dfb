"""Offsets and token strings."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

from tokcert.faults.catalogue.json_helpers import altered
from tokcert.faults.fault import Step, fault
from tokcert_reference.text import alignment
from tokcert_reference.text.tokens import Token

_LOCATED = "pipeline.Tokenizer.located_tokens"
_PLACE = "text.offsets.Locator.place"


def _counted_by(right: Step, size: Callable[[str], int]) -> Step:
    def located_tokens(self: Any, text: str, index: int) -> list[Token]:
        places = [0, *accumulate(map(size, text))]
        return [
            token._replace(span=tuple(places[min(place, len(text))] for place in token.span))
            for token in right(self, text, index)
        ]

    return located_tokens


@fault("0236.tokens", "adapter.ReferenceAdapter.encode")
def tokens_lose_their_markers(right: Step) -> Step:
    """`tokens` gives text, with `##`, U+2581 or U+0120 taken off or made a space. Give each id's
    entry as the vocabulary spells it."""
    spaces = str.maketrans("▁Ġ", "  ")

    def encode(self: Any, **request: Any) -> Any:
        reply = right(self, **request)
        for tokens in reply.get("tokens", ()):
            tokens[:] = [token.removeprefix("##").translate(spaces) for token in tokens]
        return reply

    return encode


@fault("0236.spans", _LOCATED)
def offsets_count_utf8(right: Step) -> Step:
    """Offsets count UTF-8 bytes, and the adapter declares another unit. Convert them, or set
    offset_unit to `utf8`."""
    return _counted_by(right, lambda character: len(character.encode(errors="surrogatepass")))


@fault("0236.spans", _LOCATED)
def offsets_count_utf16(right: Step) -> Step:
    """Offsets count UTF-16 units, and the adapter declares another unit. Convert them, or set
    offset_unit to `utf16`."""
    return _counted_by(right, lambda character: 2 if character > "\uffff" else 1)


@fault("0236.spans", _PLACE)
def tokens_span_their_whole_word(right: Step) -> Step:
    """Every token of a word has the offsets of the whole word. Give each its own part."""
    return lambda self, tokens, word: [
        token._replace(span=(word.spans[0][0], word.spans[-1][1])) for token in tokens
    ]


@fault("0236.through-normalizer", _LOCATED)
def offsets_in_normalized_text(right: Step) -> Step:
    """Offsets count the normalized text, so they drift after a character that was deleted or
    expanded. Carry each character's original place through the normalizer."""

    def located_tokens(self: Any, text: str, index: int) -> Any:
        def normalize(stretch: alignment.Aligned) -> str:
            result, start = str(self.normalizer.normalize(str(stretch))), stretch.origin
            spans = [(place, place + 1) for place in range(start, start + len(result))]
            return alignment.aligned(result, spans, start)

        normalizer = altered(self.normalizer, normalize=normalize)
        return right(altered(self, normalizer=normalizer), text, index)

    return located_tokens


@fault("0236.whole-characters", _PLACE)
def offsets_never_overlap(right: Step) -> Step:
    """Where tokens share a character, the later ones start after it. Each token spans the whole
    character, so spans may overlap."""

    def place(self: Any, tokens: list[Token], word: str) -> list[Token]:
        placed, done = [], 0
        for token in right(self, tokens, word):
            placed.append(token._replace(span=(max(token.span[0], done), token.span[1])))
            done = token.span[1]
        return placed

    return place


@fault("0236.spaces", _PLACE)
def offsets_skip_a_leading_marker(right: Step) -> Step:
    """A token that starts with U+2581 or U+0120 has its span start one character late. A space is
    part of its token's span, and an inserted prefix has no width to take off."""

    def place(self: Any, tokens: list[Token], word: str) -> list[Token]:
        return [
            token._replace(span=(token.span[0] + token.text.startswith(("▁", "Ġ")), token.span[1]))
            for token in right(self, tokens, word)
        ]

    return place


@fault("0236.trim", "steps.post_processors.TrimOffsets.trim")
def trim_offsets_ignored(right: Step) -> Step:
    """Spans keep their spaces although the post-processor has trim_offsets. Move each end inward
    past them."""
    return lambda self, token, index: token


@fault("0236.added", _LOCATED)
def offsets_restart_after_added_token(right: Step) -> Step:
    """Offsets count from 0 again after an added token. Add the start of each stretch."""

    def located_tokens(self: Any, text: str, index: int) -> list[Token]:
        tokens, origin = [], 0
        for token in right(self, text, index):
            start, end = token.span
            if token.id in self.added.spellings and token.text.strip(" ") in text[start:end]:
                tokens.append(token)
                origin = end
            else:
                tokens.append(token._replace(span=(max(start - origin, 0), max(end - origin, 0))))
        return tokens

    return located_tokens


@fault("0236.inserted", "pipeline.Tokenizer.finish")
def inserted_tokens_span_the_end(right: Step) -> Step:
    """A special token after the text has an empty span at the text's end. Every inserted token has
    [0, 0)."""

    def finish(self: Any, sequences: Any, add_special_tokens: bool) -> list[Token]:
        tokens, end = [], 0
        for token in right(self, sequences, add_special_tokens):
            end = token.span[1] or end
            tokens.append(token if token.span[1] else token._replace(span=(end, end)))
        return tokens

    return finish


@fault("0236.pair", "pipeline.Tokenizer.encode")
def pair_offsets_run_on(right: Step) -> Step:
    """The offsets of a pair's second text go on from the end of the first. Count them from 0."""

    def encode(self: Any, text: str, *pair: str, **flags: bool) -> Any:
        def located_tokens(each: str, index: int) -> list[Token]:
            shift = index * len(text)
            tokens = self.located_tokens(each, index)
            return [t._replace(span=(t.span[0] + shift, t.span[1] + shift)) for t in tokens]

        return right(altered(self, located_tokens=located_tokens), text, *pair, **flags)

    return encode

"""From a token's place in a word to its place in the original text."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from tokcert_reference.rules import implements
from tokcert_reference.text.alignment import Aligned, Span
from tokcert_reference.text.tokens import Token


class Locator:
    def __init__(self, original: str) -> None:
        self.original = original

    @implements("0236.spans", "0236.whole-characters")
    def place(self, tokens: list[Token], word: Aligned) -> list[Token]:
        """A model's spans count UTF-8 bytes of the word. Part of a character covers all of it."""
        by_byte = [span for c, span in zip(word, word.spans, strict=True) for _ in c.encode()]
        return [Token(t.id, t.text, self.cover(by_byte, *t.span)) for t in tokens]

    def cover(self, spans: list[Span], start: int, end: int) -> Span:
        if end <= len(spans):
            return spans[start][0], spans[end - 1][1]
        return self.past_the_word(start, end)

    def past_the_word(self, start: int, end: int) -> Span:
        """BPE's byte fallback also spells out a prefix or suffix, so spans can overrun the word.

        Upstream then reads them as bytes of the original text, or leaves them as they are.
        """
        ends = self.byte_ends
        if start >= ends[-1]:
            return start, end
        first = bisect_right(ends, start)
        if end > ends[-1]:
            return first, first + 2
        return first, bisect_right(ends, end)

    @cached_property
    def byte_ends(self) -> list[int]:
        return list(accumulate(len(c.encode(errors="surrogatepass")) for c in self.original))

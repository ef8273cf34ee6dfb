"""SentencePiece's normalizer: the file's character map (ADR 0014), then the whitespace flags."""

import re
from collections.abc import Collection

from tokcert_reference.regex import patterns
from tokcert_reference.rules import implements
from tokcert_reference.sentencepiece.character_map import CharacterMap
from tokcert_reference.sentencepiece.vocabulary import NormalizerSpec

SPACE_SYMBOL = "\u2581"
# Of the keys that match at one place, upstream looks only at so many of the shortest.
MOST_MAP_MATCHES = 32
MOST_USER_DEFINED_MATCHES = 64

Chunk = tuple[int, str]  # a place in the original text, and what the text there became


def user_defined_pattern(pieces: Collection[str]) -> re.Pattern[str]:
    def shorter_matches(piece: str) -> int:
        return sum(piece[:end] in pieces for end in range(1, len(piece)))

    reachable = [piece for piece in pieces if shorter_matches(piece) < MOST_USER_DEFINED_MATCHES]
    return patterns.longest_of(reachable)


def _joined(chunks: list[Chunk]) -> str:
    return "".join([part for _, part in chunks])


class Normalizer:
    def __init__(
        self, spec: NormalizerSpec, protected: Collection[str] = (), *, as_suffix: bool = False
    ) -> None:
        self.spec, self.as_suffix = spec, as_suffix
        self.map = CharacterMap(spec.character_map) if spec.character_map else None
        self.protected = user_defined_pattern(protected) if protected else None
        self.space = SPACE_SYMBOL if spec.escape_whitespaces else " "

    def normalize(self, text: str) -> str:
        return self.trim_and_end(self.chunks(text))[0]

    def normalize_with_origins(self, text: str) -> tuple[str, list[int]]:
        """Also where each character starts in the original, and last where the result ends."""
        chunks = self.chunks(text)
        normalized, kept = self.trim_and_end(chunks)
        origins = [*(start for start, part in chunks for _ in part), len(text)]
        return normalized, origins[:kept] + [origins[kept]] * (len(normalized) - kept + 1)

    @implements("0204.after-the-map", "0204.keeps-spaces", "0204.empty-text")
    def chunks(self, text: str) -> list[Chunk]:
        chunks = self.apply_map(text)
        if self.spec.remove_extra_whitespaces:
            chunks = self.collapse_spaces(self.skip_leading_spaces(chunks))
        if chunks and self.spec.add_dummy_prefix and not self.as_suffix:
            chunks = self.add_dummy_prefix(chunks)
        return chunks

    @implements("0014.charsmap", "0014.one-pass")
    def apply_map(self, text: str) -> list[Chunk]:
        """At each place: a user-defined piece as it is, else a key, else one character."""
        chunks: list[Chunk] = []
        start = 0
        while start < len(text):
            end, part = self.match(text, start) or (start + 1, text[start])
            chunks.append((start, part))
            start = end
        return chunks

    @implements("0014.no-map", "0207.user-defined-not-mapped")
    def match(self, text: str, start: int) -> tuple[int, str] | None:
        if self.protected and (piece := self.protected.match(text, start)):
            return piece.end(), piece[0]
        matches = self.map.matches(text, start) if self.map else []
        return self.choose(matches) if matches else None

    @implements("0014.longest-match")
    def choose(self, matches: list[tuple[int, str]]) -> tuple[int, str]:
        """The longest key wins."""
        return matches[:MOST_MAP_MATCHES][-1]

    @implements("0204.trims")
    def skip_leading_spaces(self, chunks: list[Chunk]) -> list[Chunk]:
        for index, (_, part) in enumerate(chunks):
            if part != " ":
                return chunks[index:]
        return []

    @implements("0204.collapses", "0204.only-space")
    def collapse_spaces(self, chunks: list[Chunk]) -> list[Chunk]:
        """Only U+0020 counts. Only the character map can change other whitespace."""
        collapsed, after_space = [], True
        for chunk in chunks:
            if after_space:
                chunk = (chunk[0], chunk[1].lstrip(" "))
            if chunk[1]:
                after_space = chunk[1][-1] == " "
            collapsed.append(chunk)
        return collapsed

    @implements("0204.dummy-prefix")
    def add_dummy_prefix(self, chunks: list[Chunk]) -> list[Chunk]:
        """Even before a space."""
        return [(chunks[0][0], " "), *chunks]

    @implements("0204.suffix")
    def trim_and_end(self, chunks: list[Chunk]) -> tuple[str, int]:
        """The finished text, and how many of its characters came from the chunks."""
        text = self.escape(_joined(chunks))
        if self.spec.remove_extra_whitespaces:
            text = self.trim_end(text)
        has_suffix = chunks and self.spec.add_dummy_prefix and self.as_suffix
        return text + self.space if has_suffix else text, len(text)

    @implements("0204.escapes", "0204.only-space")
    def escape(self, text: str) -> str:
        return text.replace(" ", self.space)

    @implements("0204.trims")
    def trim_end(self, text: str) -> str:
        """After escaping, so a U+2581 that the text itself ends with goes too."""
        return text.rstrip(self.space)

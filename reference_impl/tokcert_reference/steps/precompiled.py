"""The character map as `tokenizers` applies it: by grapheme, unlike `sentencepiece`."""

from tokcert_reference.cache import Cache
from tokcert_reference.rules import implements
from tokcert_reference.sentencepiece.character_map import CharacterMap
from tokcert_reference.steps.normalizers import Normalizer
from tokcert_reference.text import alignment
from tokcert_reference.text.alignment import Edit
from tokcert_reference.unicode import graphemes

LONGEST_WHOLE_GRAPHEME = 5  # bytes; a longer one is mapped a character at a time


class Precompiled(Normalizer):
    def __init__(self, character_map: CharacterMap) -> None:
        self.map = character_map
        self.cluster = graphemes.cluster_pattern()
        self.mapped = Cache(self.map_grapheme)

    @implements("0220.charsmap", "0220.charsmap-by-grapheme")
    def normalize(self, text: str) -> str:
        clusters = self.cluster.findall(text)
        result = "".join([self.mapped[cluster] for cluster in clusters])
        return alignment.realign(text, result, lambda: self.edits(clusters))

    def map_grapheme(self, grapheme: str) -> str:
        return "".join([new for _, new in self.replacements(grapheme)])

    @implements("0220.charsmap-by-grapheme")
    def replacements(self, grapheme: str) -> list[tuple[str, str]]:
        """Each part of the grapheme, and what it becomes."""
        if len(grapheme) > 1 and len(grapheme.encode()) <= LONGEST_WHOLE_GRAPHEME:
            whole = self.look_up(grapheme)
            if whole is not None:
                return [(grapheme, whole)]
        return [(old, old if (new := self.look_up(old)) is None else new) for old in grapheme]

    @implements("0220.charsmap-by-grapheme")
    def look_up(self, part: str) -> str | None:
        """The shortest key that starts the part replaces all of it, which can lose an accent."""
        matches = self.map.matches(part, 0)
        return matches[0][1] if matches else None

    def edits(self, clusters: list[str]) -> list[Edit]:
        edits: list[Edit] = []
        for cluster in clusters:
            for old, new in self.replacements(cluster):
                edits += [(character, int(i >= len(old))) for i, character in enumerate(new)]
                # With no earlier edit to carry it, a deletion is lost, and later offsets shift.
                if len(new) < len(old) and edits:
                    edits[-1] = (edits[-1][0], edits[-1][1] + len(new) - len(old))
        return edits

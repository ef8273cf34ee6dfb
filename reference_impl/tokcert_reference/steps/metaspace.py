"""`tokenizers`' imitation of SentencePiece's visible space."""

from tokcert_reference.regex import patterns
from tokcert_reference.rules import implements
from tokcert_reference.steps.decoders import Decoder
from tokcert_reference.steps.pre_tokenizers import PreTokenizer
from tokcert_reference.text import alignment

PREPEND_SCHEMES = ("always", "first", "never")


class MetaspacePreTokenizer(PreTokenizer):
    def __init__(self, replacement: str, prepend_scheme: str, split: bool) -> None:
        self.replacement, self.prepend_scheme, self.splits = replacement, prepend_scheme, split
        self.needs_alignment = prepend_scheme == "first"
        self.space, self.marker = patterns.literal(" "), patterns.literal(replacement)

    @implements("0225.always", "0225.split")
    def split(self, text: str) -> list[str]:
        text = self.mark_spaces(text)
        if self.wants_prefix(text) and not self.has_prefix(text):
            text = alignment.prepend(text, self.replacement)
        return self.words(text) if self.splits else [text]

    @implements("0225.replaces-spaces")
    def mark_spaces(self, text: str) -> str:
        return self.space.replace(text, self.replacement)

    @implements("0225.always", "0225.first", "0225.never")
    def wants_prefix(self, text: str) -> bool:
        if self.prepend_scheme == "first":
            return alignment.starts_the_input(text)
        return self.prepend_scheme == "always"

    def has_prefix(self, text: str) -> bool:
        return text.startswith(self.replacement)

    @implements("0225.split")
    def words(self, text: str) -> list[str]:
        return patterns.split(text, self.marker, "MergedWithNext")


class MetaspaceDecoder(Decoder):
    def __init__(self, replacement: str, prepend_scheme: str) -> None:
        self.replacement, self.prepend_scheme = replacement, prepend_scheme

    @implements("0235.metaspace")
    def decode(self, tokens: list[str]) -> list[str]:
        rest = [token.replace(self.replacement, " ") for token in tokens[1:]]
        return [*map(self.decode_first, tokens[:1]), *rest]

    @implements("0235.metaspace")
    def decode_first(self, token: str) -> str:
        """The first token loses all its markers, not only a leading one."""
        return token.replace(self.replacement, " " if self.prepend_scheme == "never" else "")

"""SentencePiece as a GGUF has it: a control token that a text spells is that token."""

from tokcert_reference.regex import patterns
from tokcert_reference.rules import implements
from tokcert_reference.sentencepiece.tokenizer import SentencePieceTokenizer
from tokcert_reference.sentencepiece.vocabulary import PieceType, SentencePieceVocabulary


class MarkedSentencePieceTokenizer:
    def __init__(
        self, vocabulary: SentencePieceVocabulary, before: list[int], after: list[int]
    ) -> None:
        self.plain = SentencePieceTokenizer(vocabulary)
        self.before, self.after = before, after
        self.markers = self.plain.pieces.by_text([PieceType.CONTROL, PieceType.UNKNOWN])
        self.marker = patterns.longest_of(list(self.markers))
        self.decode, self.normalize = self.plain.decode, self.plain.normalize

    @implements("0251.token-types")
    def encode_to_ids(self, text: str) -> list[int]:
        """Each stretch between markers is encoded as a text of its own."""
        ids, done = [], 0
        for match in self.marker.finditer(text):
            ids += [*self.plain.encode_to_ids(text[done : match.start()]), self.markers[match[0]]]
            done = match.end()
        return ids + self.plain.encode_to_ids(text[done:])

    @implements("0253.ordinary-text")
    def with_literal_special_tokens(self) -> SentencePieceTokenizer:
        return self.plain

    @implements("0254.gguf-flags", "0254.always-added")
    def with_ends(self, ids: list[int]) -> list[int]:
        return [*self.before, *ids, *self.after]

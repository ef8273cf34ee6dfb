"""From ids back to text."""

import re
from collections.abc import Iterable
from itertools import groupby

from tokcert_reference.errors import InputError
from tokcert_reference.rules import implements
from tokcert_reference.sentencepiece import normalizer
from tokcert_reference.sentencepiece.pieces import Pieces
from tokcert_reference.sentencepiece.vocabulary import PieceType, SentencePieceVocabulary

_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


class Decoder:
    def __init__(self, vocabulary: SentencePieceVocabulary, pieces: Pieces) -> None:
        self.pieces, self.spec = pieces, vocabulary.normalizer
        self.unknown_surface = vocabulary.unknown_surface
        after = vocabulary.denormalizer
        self.denormalizer = normalizer.Normalizer(after) if after.character_map else None

    @implements(
        "0208.joins", "0208.leading-space", "0208.control", "0208.byte-runs", "0247.denormalizer"
    )
    def decode(self, ids: Iterable[int]) -> str:
        parts: list[str] = []
        at_start = self.drops_leading_space()
        for kind, run in groupby(ids, self.type_of):
            texts = [self.pieces.texts[id] for id in run]
            if kind == PieceType.BYTE:
                parts.append(self.bytes_text(bytes(int(text[3:5], 16) for text in texts)))
                at_start = False
            elif kind != PieceType.CONTROL:
                for text in texts:
                    dropped = at_start and text.startswith(normalizer.SPACE_SYMBOL)
                    parts.append(self.surface(text[1:] if dropped else text, kind))
                    if parts[-1] or (dropped and not self.drops_every_leading_space()):
                        at_start = False
        text = "".join(parts)
        return self.denormalizer.normalize(text) if self.denormalizer else text

    def type_of(self, id: int) -> PieceType:
        if not 0 <= id < len(self.pieces.types):
            raise InputError(f"the id {id} is not from 0 to {len(self.pieces.types) - 1}")
        return self.pieces.types[id]

    @implements("0208.leading-space")
    def drops_leading_space(self) -> bool:
        return self.spec.add_dummy_prefix or self.spec.remove_extra_whitespaces

    @implements("0208.leading-space")
    def drops_every_leading_space(self) -> bool:
        """One from each piece, for as long as nothing has been written."""
        return self.spec.remove_extra_whitespaces

    @implements("0208.joins", "0208.unknown")
    def surface(self, text: str, kind: PieceType) -> str:
        if kind == PieceType.UNKNOWN:
            return self.unknown_surface
        return text.replace(normalizer.SPACE_SYMBOL, " ")

    @implements("0208.byte-runs", "0208.invalid-bytes")
    def bytes_text(self, run: bytes) -> str:
        """One U+FFFD for each byte that is not part of a character."""
        return _ESCAPED_BYTE.sub("\ufffd", run.decode(errors="surrogateescape"))

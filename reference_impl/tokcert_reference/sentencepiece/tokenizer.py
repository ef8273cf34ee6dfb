"""Normalize, segment, and then deal with what is unknown."""

from collections.abc import Iterable
from functools import cached_property

from tokcert_reference.errors import refuse_surrogates
from tokcert_reference.models import viterbi
from tokcert_reference.rules import implements
from tokcert_reference.sentencepiece import bpe, decoder, normalizer, pieces, unigram
from tokcert_reference.sentencepiece.vocabulary import ModelType, PieceType, SentencePieceVocabulary
from tokcert_reference.text.tokens import Encoding

Path = list[tuple[int, str]]  # each id, and the normalized text that it covers


class SentencePieceTokenizer:
    """Takes what `load_sentencepiece` gives. A control piece in a text, such as <s>, is text."""

    def __init__(self, vocabulary: SentencePieceVocabulary) -> None:
        self.vocabulary = vocabulary
        self.pieces = pieces.Pieces(vocabulary)
        self.normalizer = normalizer.Normalizer(
            vocabulary.normalizer, self.protected(), as_suffix=vocabulary.whitespace_as_suffix
        )
        is_bpe = vocabulary.model_type == ModelType.BPE
        self.model = bpe.Bpe(self.pieces) if is_bpe else unigram.Unigram(self.pieces)
        self.decoder = decoder.Decoder(vocabulary, self.pieces)
        self.byte_ids = self.fallback_ids() if vocabulary.byte_fallback else []

    def encode(self, text: str) -> Encoding:
        refuse_surrogates(text)
        normalized, origins = self.normalizer.normalize_with_origins(text)
        ids, offsets, start = [], [], 0
        for id, part in self.segment(normalized):
            ids.append(id)
            offsets.append((origins[start], origins[start + len(part)]))
            start += len(part)
        tokens = [self.vocabulary.pieces[id] for id in ids]
        return Encoding(ids, tokens, offsets, [0] * len(ids), [1] * len(ids))

    def encode_to_ids(self, text: str) -> list[int]:
        return [id for id, _ in self.segment(self.normalize(text))]

    @implements("0253.ordinary-text")
    def with_literal_special_tokens(self) -> "SentencePieceTokenizer":
        return self

    @implements("0254.model-bos", "0254.always-added")
    def with_ends(self, ids: list[int]) -> list[int]:
        """With BOS in front, if the model has one."""
        return ids if self.bos_id is None else [self.bos_id, *ids]

    @cached_property
    def bos_id(self) -> int | None:
        return self.pieces.by_text([PieceType.CONTROL]).get(self.vocabulary.bos_piece)

    def decode(self, ids: Iterable[int]) -> str:
        return self.decoder.decode(ids)

    def normalize(self, text: str) -> str:
        refuse_surrogates(text)
        return self.normalizer.normalize(text)

    def try_get_id(self, token: str) -> int | None:
        return self.pieces.ids.get(token)

    def id_to_token(self, id: int) -> str | None:
        return self.vocabulary.pieces[id] if 0 <= id < self.vocabulary.count else None

    @implements("0207.user-defined-not-mapped")
    def protected(self) -> set[str]:
        """The pieces that the character map leaves alone."""
        return set(self.pieces.user_defined)

    @implements("0207.byte-fallback")
    def fallback_ids(self) -> list[int]:
        ids = self.pieces.by_text([PieceType.BYTE])
        return [ids[piece] for piece in pieces.byte_pieces()]

    @implements("0204.no-pre-split")
    def segment(self, normalized: str) -> Path:
        path = self.model.segment(normalized)
        return self.spell_unknowns(path) if self.byte_ids else self.fuse_unknowns(path)

    @implements("0205.fuses-unknown")
    def fuse_unknowns(self, path: Path) -> Path:
        return viterbi.fuse_unknowns(path, self.pieces.unknown_id)

    @implements("0207.byte-fallback")
    def spell_unknowns(self, path: Path) -> Path:
        """Of a character's bytes, the last covers it and the others are empty."""
        spelled: Path = []
        for id, part in path:
            if id == self.pieces.unknown_id:
                *leading, last = [self.byte_ids[byte] for byte in part.encode()]
                spelled += [*((byte_id, "") for byte_id in leading), (last, part)]
            else:
                spelled.append((id, part))
        return spelled

"""Ports of SentencePiece, with one bug each."""

from __future__ import annotations

import re
import unicodedata
from typing import Any

from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto, TrainerSpec

from tokcert_generator.authorities.sentencepiece_adapter import SentencePieceAdapter

Piece = ModelProto.SentencePiece


def processor_of(proto: Any) -> Any:
    processor = SentencePieceProcessor()
    processor.LoadFromSerializedProto(proto.SerializeToString())
    return processor


class Port(SentencePieceAdapter):
    features: tuple[str, ...] = ()

    def hello(self) -> dict[str, Any]:
        return {
            "name": "port",
            "version": "1",
            "formats": ["sentencepiece"],
            "features": list(self.features),
        }

    def load(self, *, model: str, format: str, path: str, options: dict[str, Any]) -> None:
        super().load(model=model, format=format, path=path, options=options)
        self.adjust(ModelProto.FromString(self.processor.serialized_model_proto()))

    def adjust(self, proto: Any) -> None:
        """Change the processor once it is loaded."""

    def encode(self, *, texts: list[str], **request: Any) -> dict[str, Any]:
        texts = list(map(self.prepare, texts))
        ids = super().encode(texts=texts, **request)["ids"]
        return {"ids": list(map(self.revise, texts, ids))}

    def prepare(self, text: str) -> str:
        return text

    def revise(self, text: str, ids: list[int]) -> list[int]:
        return ids


class RuntimeNfkc(Port):
    """Stands in for the character map with the runtime's NFKC and whitespace class."""

    profiles = ("sentencepiece-unigram",)
    component = "normalize"
    labels = ("0014.charsmap",)
    whitespace = re.compile(r"\s")

    def adjust(self, proto: Any) -> None:
        self.has_map = bool(proto.normalizer_spec.precompiled_charsmap)
        if self.has_map:
            proto.normalizer_spec.precompiled_charsmap = b""
            self.processor = processor_of(proto)

    def prepare(self, text: str) -> str:
        if not self.has_map:
            return text
        return self.whitespace.sub(" ", unicodedata.normalize("NFKC", text))


class NoDummyPrefixBeforeSpace(Port):
    """Adds the dummy prefix only if the text does not start with a space."""

    profiles = ("sentencepiece-bpe",)
    component = "normalize"
    labels = ("0204.dummy-prefix",)

    def adjust(self, proto: Any) -> None:
        self.bare = None
        spec = proto.normalizer_spec
        if not (spec.remove_extra_whitespaces or proto.trainer_spec.treat_whitespace_as_suffix):
            spec.add_dummy_prefix = False
            self.bare = processor_of(proto)

    def revise(self, text: str, ids: list[int]) -> list[int]:
        return self.bare.encode(text) if self.bare is not None and text[:1] == " " else ids


class CollapsesBeforeTheMap(Port):
    """Trims and collapses spaces first, so those that the map writes all stay."""

    profiles = ("sentencepiece-unigram",)
    component = "normalize"
    labels = ("0204.after-the-map",)
    spaces = re.compile(" {2,}")

    def adjust(self, proto: Any) -> None:
        spec = proto.normalizer_spec
        self.collapses = spec.remove_extra_whitespaces and bool(spec.precompiled_charsmap)
        if self.collapses:
            spec.remove_extra_whitespaces = False
            self.processor = processor_of(proto)

    def prepare(self, text: str) -> str:
        return self.spaces.sub(" ", text).lstrip(" ").rstrip(" \u2581") if self.collapses else text


class UnknownsNotFused(Port):
    """Gives the lattice's path as it is, with an unknown id for each character."""

    profiles = ("sentencepiece-unigram",)
    component = "model"
    labels = ("0205.fuses-unknown",)

    def revise(self, text: str, ids: list[int]) -> list[int]:
        unknown = self.processor.unk_id()
        if unknown not in ids:
            return ids
        pieces = self.processor.encode(text, out_type=str)
        return [
            id
            for id, piece in zip(ids, pieces, strict=True)
            for _ in range(len(piece) if id == unknown else 1)
        ]


class MergesInIdOrder(Port):
    """Takes a piece's id as its merge rank, and ignores its score."""

    profiles = ("sentencepiece-bpe",)
    component = "model"
    labels = ("0206.best-score-first",)

    def adjust(self, proto: Any) -> None:
        if proto.trainer_spec.model_type == TrainerSpec.BPE:
            for id, piece in enumerate(proto.pieces):
                piece.score = -id
            self.processor = processor_of(proto)


class LookaheadOfSixteenBytes(Port):
    """Bounds the lattice's search by max_sentencepiece_length, counted in bytes."""

    profiles = ("sentencepiece-unigram",)
    component = "model"
    labels = ("0205.any-piece-length",)

    def adjust(self, proto: Any) -> None:
        if proto.trainer_spec.model_type != TrainerSpec.UNIGRAM:
            return
        limit = proto.trainer_spec.max_sentencepiece_length
        for piece in proto.pieces:
            if piece.type == Piece.NORMAL and len(piece.piece.encode()) > limit:
                piece.type = Piece.UNUSED
        self.processor = processor_of(proto)


class ByteFallbackByCodeUnit(Port):
    """Falls back on each UTF-16 unit by itself, so each surrogate gives U+FFFD's bytes."""

    profiles = ("sentencepiece-bpe",)
    component = "model"
    labels = ("0207.byte-fallback",)

    def adjust(self, proto: Any) -> None:
        ids = {p.piece: id for id, p in enumerate(proto.pieces) if p.type == Piece.BYTE}
        self.leads = {ids[f"<0x{byte:02X}>"] for byte in range(0xF0, 0xF5) if ids}
        self.replacement = [ids[f"<0x{byte:02X}>"] for byte in "\ufffd\ufffd".encode() if ids]

    def revise(self, text: str, ids: list[int]) -> list[int]:
        if self.leads.isdisjoint(ids):
            return ids
        revised, at = [], 0
        while at < len(ids):
            is_lead = ids[at] in self.leads
            revised += self.replacement if is_lead else [ids[at]]
            at += 4 if is_lead else 1
        return revised


class DecodeTrimsEveryLeadingSpace(Port):
    """Removes the dummy prefix with a trim, which takes indentation too."""

    profiles = ("sentencepiece-bpe",)
    component = "decode"
    labels = ("0208.leading-space",)
    features = ("decode",)

    def adjust(self, proto: Any) -> None:
        self.trims = proto.normalizer_spec.add_dummy_prefix

    def decode(self, **request: Any) -> list[str]:
        return [text.lstrip(" ") if self.trims else text for text in super().decode(**request)]


class EmptyTextReturnsEarly(Port):
    """Returns for an empty text before BOS is added."""

    profiles = ("sentencepiece-bpe",)
    component = "post_process"
    labels = ("0254.always-added", "0254.model-bos")
    features = ("bos_eos",)

    def revise(self, text: str, ids: list[int]) -> list[int]:
        return ids if text else []

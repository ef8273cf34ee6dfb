"""Bugs in ports that read a SentencePiece .model."""

import unicodedata
from pathlib import Path
from typing import Any

from sentencepiece import sentencepiece_model_pb2

from tokcert_generator.authorities.sentencepiece_adapter import SentencePieceAdapter

_BPE = ("sentencepiece-bpe", "sentencepiece-bpe-options")
_UNIGRAM = ("sentencepiece-unigram", "sentencepiece-unigram-options")


class Port(SentencePieceAdapter):
    features: tuple[str, ...] = ()

    def hello(self) -> dict[str, Any]:
        declared = {"formats": ["sentencepiece"], "features": list(self.features)}
        return {"name": type(self).__name__, "version": "1", **declared}


def _parsed(path: str) -> Any:
    return sentencepiece_model_pb2.ModelProto.FromString(Path(path).read_bytes())


class SkipsThePrefixBeforeALineBreak(Port):
    """It adds the dummy prefix only if the text does not start with whitespace."""

    labels = ("0204.dummy-prefix",)
    profiles = _BPE

    def load(self, **request: Any) -> None:
        super().load(**request)
        self.bare = SentencePieceAdapter()
        self.bare.load(**request)
        model = _parsed(request["path"])
        model.normalizer_spec.add_dummy_prefix = False
        self.bare.processor.LoadFromSerializedProto(model.SerializeToString())

    def encode(self, *, texts: list[str], **request: Any) -> dict[str, Any]:
        ports = (self.bare if text.startswith(("\n", "\r", "\t")) else self for text in texts)
        return {"ids": [p.processor.encode(text) for p, text in zip(ports, texts, strict=True)]}


class ComposesBeforeEncoding(Port):
    labels = ("0014.no-map", "0014.charsmap")
    profiles = _BPE

    def encode(self, *, texts: list[str], **request: Any) -> dict[str, Any]:
        return super().encode(texts=[unicodedata.normalize("NFC", t) for t in texts], **request)


class SpellsBytePiecesInLowercase(Port):
    """It looks up <0xe2> for <0xE2>, and falls back on the unknown id."""

    labels = ("0207.byte-fallback",)
    profiles = _BPE

    def encode(self, **request: Any) -> dict[str, Any]:
        return {"ids": [list(map(self._id, ids)) for ids in super().encode(**request)["ids"]]}

    def _id(self, right: int) -> int:
        if not self.processor.is_byte(right):
            return right
        return int(self.processor.piece_to_id(self.processor.id_to_piece(right).lower()))


class TruncatesScoresToIntegers(Port):
    labels = ("0205.best-path",)
    profiles = _UNIGRAM

    def load(self, **request: Any) -> None:
        super().load(**request)
        model = _parsed(request["path"])
        for piece in model.pieces:
            piece.score = int(piece.score)
        self.processor.LoadFromSerializedProto(model.SerializeToString())


class DropsALoneSpacePiece(Port):
    """It takes the piece U+2581 for an empty token."""

    labels = ("0204.dummy-prefix", "0204.escapes")
    profiles = _UNIGRAM

    def encode(self, **request: Any) -> dict[str, Any]:
        space = self.processor.piece_to_id("▁")
        dropped = None if self.processor.is_unknown(space) else space
        answers = super().encode(**request)["ids"]
        return {"ids": [[one for one in ids if one != dropped] for ids in answers]}


class TrimsDecodedText(Port):
    labels = ("0208.joins", "0208.leading-space")
    profiles = _BPE
    features = ("decode",)

    def decode(self, **request: Any) -> list[str]:
        return [text.strip(" ") for text in super().decode(**request)]


class CarriesAnUnknownRunIntoTheNextText(Port):
    """The flag that fuses unknown ids is not reset between the texts of a batch."""

    labels = ("state",)
    profiles = _UNIGRAM

    def encode(self, **request: Any) -> dict[str, Any]:
        unknown, answers = self.processor.unk_id(), []
        ended_unknown = False
        for ids in super().encode(**request)["ids"]:
            is_fused = ended_unknown and unknown in ids[:2]
            ended_unknown = ids[-1:] == [unknown]
            if is_fused:
                ids.remove(unknown)
            answers.append(ids)
        return {"ids": answers}


class NeedsABeginningOfSentencePiece(Port):
    labels = ("refusal",)
    profiles = _UNIGRAM

    def load(self, **request: Any) -> None:
        super().load(**request)
        if self.processor.bos_id() < 0:
            raise ValueError("bos_id is out of range: -1")

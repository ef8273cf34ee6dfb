"""XLM-R's vocabulary at the ids that fairseq and Hugging Face give it (ADR 0013)."""

from google.protobuf.message import DecodeError
from sentencepiece.sentencepiece_model_pb2 import ModelProto


def to_fairseq_layout(stock: bytes) -> bytes:
    """The same pieces, scores and normalizer, with the markers moved and two added."""
    try:
        model = ModelProto.FromString(stock)
        unknown, start, end, *ordinary = ModelProto.FromString(stock).pieces
    except (DecodeError, ValueError):
        raise ValueError("it is not a SentencePiece model") from None
    pad, mask = (
        ModelProto.SentencePiece(piece=name, score=0.0, type=ModelProto.SentencePiece.CONTROL)
        for name in ("<pad>", "<mask>")
    )
    del model.pieces[:]
    model.pieces.extend([start, pad, end, unknown, *ordinary, mask])
    trainer = model.trainer_spec
    trainer.bos_id, trainer.pad_id, trainer.eos_id, trainer.unk_id = 0, 1, 2, 3
    trainer.vocab_size = len(model.pieces)
    return bytes(model.SerializeToString(deterministic=True))

"""Decoding with a .model."""

from tokcert.faults.fault import Step, fault
from tokcert_reference.sentencepiece.decoder import Decoder
from tokcert_reference.sentencepiece.vocabulary import PieceType

_DECODER = "sentencepiece.decoder.Decoder"


@fault("0208.joins", f"{_DECODER}.decode")
def spm_decoder_trims(right: Step) -> Step:
    """The decoded text is trimmed. Remove the dummy prefix, and keep the other spaces."""
    return lambda self, ids: right(self, ids).strip(" ")


@fault("0208.leading-space", f"{_DECODER}.drops_leading_space")
def spm_decoder_keeps_the_dummy_prefix(right: Step) -> Step:
    """The decoded text starts with a space. Drop the first piece's leading U+2581."""
    return lambda self: False


@fault("0208.control", f"{_DECODER}.type_of")
def spm_decoder_writes_control_pieces(right: Step) -> Step:
    """<s> and </s> appear in the decoded text. Write nothing for a control piece."""
    return lambda self, id: (
        PieceType.NORMAL if right(self, id) == PieceType.CONTROL else right(self, id)
    )


@fault("0208.unknown", f"{_DECODER}.surface")
def spm_decoder_writes_the_unknown_piece(right: Step) -> Step:
    """The unknown id decodes to its piece. Write the file's unk_surface."""
    return lambda self, text, kind: right(self, text, PieceType.NORMAL)


@fault("0208.byte-runs", f"{_DECODER}.bytes_text")
def spm_decoder_reads_bytes_singly(right: Step) -> Step:
    """Each byte piece is decoded alone. Collect the run, and then read it as UTF-8."""
    return lambda self, run: "".join([right(self, bytes([byte])) for byte in run])


@fault("0208.byte-runs", f"{_DECODER}.decode")
def spm_decoder_loses_final_bytes(right: Step) -> Step:
    """Byte pieces at the end of the ids are lost. Flush them after the loop."""

    def decode(self: Decoder, ids: list[int]) -> Step:
        kept = list(ids)
        while kept and self.type_of(kept[-1]) == PieceType.BYTE:
            kept.pop()
        return right(self, kept)

    return decode


@fault("0208.invalid-bytes", f"{_DECODER}.bytes_text")
def spm_decoder_replaces_subparts(right: Step) -> Step:
    """A character that is cut short gives one U+FFFD, as in most runtimes. Give one per byte."""
    return lambda self, run: run.decode(errors="replace")


@fault("0247.denormalizer", "sentencepiece.decoder.Decoder.__init__")
def spm_ignores_the_denormalizer(right: Step) -> Step:
    """The .model's denormalizer is not applied. Run its character map on the decoded text."""

    def initialize(self: Step, vocabulary: Step, pieces: Step) -> None:
        right(self, vocabulary, pieces)
        self.denormalizer = None

    return initialize

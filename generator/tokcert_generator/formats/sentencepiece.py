"""A SentencePiece .model."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType

from tokcert.console.errors import InputError
from tokcert.formats.format import Options
from tokcert.formats.sentencepiece import SENTENCEPIECE
from tokcert.suite.model import Model
from tokcert_generator.authorities import authority
from tokcert_generator.formats.handler import (
    FormatHandler,
    Step,
    Table,
    Variant,
)

_USUAL_NAMES = ("tokenizer.model", "spiece.model", "sentencepiece.bpe.model", "spm.model")
# As Mistral names them.
_VERSIONED = "*.model.v*"
_UNREACHED = "tokcert-piece-that-no-text-reaches"
_SPACE_FLAGS = ("add_dummy_prefix", "remove_extra_whitespaces", "escape_whitespaces")


class SentencePieceHandler(FormatHandler):
    format = SENTENCEPIECE
    description = "SentencePiece .model"
    profile = "sentencepiece-{}"

    def build(self, table: Table) -> list[bytes]:
        return [proto_tools().model_proto(table)]

    def components(self, content: bytes, options: Options) -> list[str]:
        try:
            proto = proto_tools().parse(content)
        except ValueError:
            return []
        kind = proto.trainer_spec.ModelType.Name(proto.trainer_spec.model_type)
        names = [kind if kind == "BPE" else kind.title(), "SentencePiece"]
        if proto.normalizer_spec.precompiled_charsmap:
            names.append("Precompiled")
        return sorted(names)

    def steps(self, model: Model, content: bytes) -> set[Step]:
        proto = proto_tools().parse(content)
        spaces = [getattr(proto.normalizer_spec, flag) for flag in _SPACE_FLAGS]
        trainer = proto.trainer_spec
        settings = (*spaces, trainer.treat_whitespace_as_suffix, "Precompiled" in model.components)
        return {
            Step("normalizer", "SentencePiece", settings),
            Step("decoder", "SentencePiece", (*spaces, trainer.byte_fallback)),
            Step("model", str(trainer.model_type), (trainer.byte_fallback,)),
        }

    def variants(self, model: Model, folder: Path) -> Iterator[Variant]:
        proto = proto_tools().parse((folder / model.path).read_bytes())
        scores = (piece.score for piece in proto.pieces if piece.type == piece.NORMAL)
        if "Unigram" in model.components and min(scores, default=0) > 0:
            # A piece of score 0 makes upstream apply the floor.
            proto.pieces.add(piece=_UNREACHED, score=0)
            yield Variant(
                "penalty-floor", model.format, proto.SerializeToString(deterministic=True)
            )

    @property
    def hub_names(self) -> Sequence[str]:
        return (*_USUAL_NAMES, "sentencepiece.model", _VERSIONED)

    @property
    def folder_patterns(self) -> Sequence[str]:
        return ["*.model", _VERSIONED]

    def find_in(self, folder: Path) -> list[Path]:
        paths = [folder / name for name in _USUAL_NAMES if (folder / name).is_file()]
        for pattern in self.folder_patterns:
            paths = paths or sorted(filter(Path.is_file, folder.glob(pattern)))
        if len(paths) > 1:
            raise InputError(f"{folder}: holds {paths[0].name} and {paths[1].name}. Give one file.")
        return paths

    def recognise(self, path: Path) -> list[Path]:
        """Protobuf has no signature, and the file goes by many names, so this is asked last."""
        return [path]


def proto_tools() -> ModuleType:
    authority.SENTENCEPIECE.require()
    from tokcert_generator.formats import sentencepiece_proto

    return sentencepiece_proto

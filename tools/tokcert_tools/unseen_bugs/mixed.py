"""Ports with three unrelated bugs, each of which can be switched on by itself."""

from __future__ import annotations

import json
import pathlib
import re
import struct
from collections.abc import Iterator
from typing import Any

from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto, TrainerSpec
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from tokcert_generator.authorities.sentencepiece_adapter import SentencePieceAdapter
from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter

Json = dict[str, Any]
Piece = ModelProto.SentencePiece


def greeting(format: str, **features: bool) -> Json:
    declared = [name for name, needed in features.items() if needed]
    return {"name": "port", "version": "1", "formats": [format], "features": declared}


def processor_of(proto: Any) -> Any:
    processor = SentencePieceProcessor()
    processor.LoadFromSerializedProto(proto.SerializeToString())
    return processor


def steps(section: Json | None, kind: str) -> Iterator[Json]:
    """Each step of one type in a section, within Sequences too."""
    if section and section.get("type") == kind:
        yield section
    for key in ("normalizers", "pretokenizers", "processors"):
        for member in (section or {}).get(key, []):
            yield from steps(member, kind)


class BertPort(TokenizersAdapter):
    profiles = ("bert",)
    pads_by_code_unit = splits_symbols = fuses_unknowns = False
    ideographs = re.compile("[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff]")

    def hello(self) -> Json:
        return greeting("vocab_txt")

    def load(self, *, model: str, format: str, path: str, options: Json) -> None:
        basic = options["basic_tokenization"]
        self.pads = self.pads_by_code_unit and basic and options["handle_chinese_chars"]
        if self.pads:
            options = {**options, "handle_chinese_chars": False}
        super().load(model=model, format=format, path=path, options=options)
        self.unknown = self.tokenizer.token_to_id(options["unk_token"])
        if self.splits_symbols and basic:
            self.tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
                [self.tokenizer.pre_tokenizer, pre_tokenizers.Split(Regex(r"\p{S}"), "isolated")]
            )

    def encode(self, *, texts: list[str], **request: Any) -> Json:
        if self.pads:
            texts = [self.ideographs.sub(r" \g<0> ", text) for text in texts]
        ids = super().encode(texts=texts, **request)["ids"]
        return {"ids": list(map(self.fused, ids)) if self.fuses_unknowns else ids}

    def fused(self, ids: list[int]) -> list[int]:
        return [id for at, id in enumerate(ids) if not (at and id == ids[at - 1] == self.unknown)]


class BertPadsByCodeUnit(BertPort):
    """Tests UTF-16 units against the ideograph ranges, so the astral ones never match."""

    component = "normalize"
    labels = ("0201.ideograph-ranges", "0144.pads-ideographs")
    pads_by_code_unit = True


class BertSplitsSymbols(BertPort):
    """Catches $ and + by counting every symbol as punctuation."""

    component = "split"
    labels = ("0201.symbols-stay",)
    splits_symbols = True


class BertFusesUnknowns(BertPort):
    """Shares the unigram model's fusing of neighbouring unknowns."""

    component = "model"
    labels = ("0200.unknown-token",)
    fuses_unknowns = True


class BertAllThree(BertPort):
    parts = (BertPadsByCodeUnit, BertSplitsSymbols, BertFusesUnknowns)
    pads_by_code_unit = splits_symbols = fuses_unknowns = True


class Gpt2Port(TokenizersAdapter):
    profiles = ("gpt2",)
    contractions_in_any_case = cuts_merges = tidies = False
    pattern = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
    loose_space = re.compile(r" (?=[.?!,]|n't|'m|'s|'ve|'re)")

    def hello(self) -> Json:
        return greeting("vocab_merges", decode=self.tidies)

    def load(self, *, model: str, format: str, path: str, options: Json) -> None:
        super().load(model=model, format=format, path=path, options=options)
        self.prefixes = self.contractions_in_any_case and options["add_prefix_space"]
        if self.contractions_in_any_case:
            self.tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
                [
                    pre_tokenizers.Split(Regex(self.pattern), "isolated"),
                    pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
                ]
            )
        if self.cuts_merges:
            vocabulary, merges = models.BPE.read_file(path, options["merges_path"])
            self.tokenizer.model = models.BPE(vocabulary, merges[: 49152 - 256 - 2])

    def encode(self, *, texts: list[str], **request: Any) -> Json:
        if self.prefixes:
            texts = [" " + text if text and text[0] != " " else text for text in texts]
        return super().encode(texts=texts, **request)

    def decode(self, **request: Any) -> list[str]:
        texts = super().decode(**request)
        return [self.loose_space.sub("", text) for text in texts] if self.tidies else texts


class Gpt2ContractionsInAnyCase(Gpt2Port):
    """Compiles the pattern with the ignore-case flag."""

    component = "split"
    labels = ("0211.contractions-lowercase",)
    contractions_in_any_case = True


class Gpt2CutsMerges(Gpt2Port):
    """Keeps the fixed count of merges from the CLIP loader that it was copied from."""

    component = "model"
    labels = ("0212.every-merge", "0243.every-entry")
    cuts_merges = True


class Gpt2Tidies(Gpt2Port):
    """Always applies clean_up_tokenization_spaces."""

    component = "decode"
    labels = ("0214.verbatim",)
    tidies = True


class Gpt2AllThree(Gpt2Port):
    parts = (Gpt2ContractionsInAnyCase, Gpt2CutsMerges, Gpt2Tidies)
    contractions_in_any_case = cuts_merges = tidies = True


class LlamaPort(SentencePieceAdapter):
    profiles = ("sentencepiece-bpe",)
    folds_line_ends = matches_controls = bytes_as_latin1 = False

    def hello(self) -> Json:
        return greeting("sentencepiece", decode=self.bytes_as_latin1)

    def load(self, *, model: str, format: str, path: str, options: Json) -> None:
        super().load(model=model, format=format, path=path, options=options)
        proto = ModelProto.FromString(self.processor.serialized_model_proto())
        pieces = enumerate(proto.pieces)
        ids = {int(p.piece[3:5], 16): id for id, p in pieces if p.type == Piece.BYTE}
        self.widened = {id: [ids[b] for b in chr(byte).encode()] for byte, id in ids.items()}
        self.encoder = self.processor
        if self.matches_controls:
            for piece in proto.pieces:
                if piece.type == Piece.CONTROL:
                    piece.type = Piece.USER_DEFINED
            self.encoder = processor_of(proto)

    def encode(self, *, texts: list[str], **request: Any) -> Json:
        if self.folds_line_ends:
            texts = [text.replace("\r\n", "\n") for text in texts]
        return {"ids": self.encoder.encode(texts, num_threads=1)}

    def decode(self, *, ids: list[list[int]], skip_special_tokens: bool) -> list[str]:
        if self.bytes_as_latin1:
            ids = [[wide for id in one for wide in self.widened.get(id, [id])] for one in ids]
        return super().decode(ids=ids, skip_special_tokens=skip_special_tokens)


class LlamaFoldsLineEnds(LlamaPort):
    """Reads its input in text mode, which turns CRLF into LF."""

    component = "normalize"
    labels = ("0014.no-map", "0204.only-space")
    folds_line_ends = True


class LlamaMatchesControls(LlamaPort):
    """Puts control pieces in the matcher of user-defined pieces."""

    component = "added_tokens"
    labels = ("0013.types-from-file",)
    matches_controls = True


class LlamaBytesAsLatin1(LlamaPort):
    """Decodes a byte piece by casting its value to a character."""

    component = "decode"
    labels = ("0208.byte-runs", "0208.invalid-bytes")
    bytes_as_latin1 = True


class LlamaAllThree(LlamaPort):
    parts = (LlamaFoldsLineEnds, LlamaMatchesControls, LlamaBytesAsLatin1)
    folds_line_ends = matches_controls = bytes_as_latin1 = True


class UnigramPort(SentencePieceAdapter):
    profiles = ("sentencepiece-unigram",)
    keeps_last_space = half_scores = spells_unknown = False

    def hello(self) -> Json:
        return greeting("sentencepiece", decode=self.spells_unknown)

    def load(self, *, model: str, format: str, path: str, options: Json) -> None:
        super().load(model=model, format=format, path=path, options=options)
        proto = ModelProto.FromString(self.processor.serialized_model_proto())
        self.appends_space = (
            self.keeps_last_space
            and proto.normalizer_spec.remove_extra_whitespaces
            and not proto.trainer_spec.treat_whitespace_as_suffix
        )
        self.space = "\u2581" if proto.normalizer_spec.escape_whitespaces else " "
        if self.half_scores and proto.trainer_spec.model_type == TrainerSpec.UNIGRAM:
            for piece in proto.pieces:
                if abs(piece.score) <= 65504:
                    (piece.score,) = struct.unpack("e", struct.pack("e", piece.score))
        if self.spells_unknown:
            proto.trainer_spec.unk_surface = proto.pieces[self.processor.unk_id()].piece
        if self.half_scores or self.spells_unknown:
            self.processor = processor_of(proto)

    def encode(self, *, texts: list[str], **request: Any) -> Json:
        reply = super().encode(texts=texts, **request)
        if self.appends_space:
            for text, ids in zip(texts, reply["ids"], strict=True):
                if ids and self.processor.normalize(f"0{text[-64:]}0")[-2:-1] == self.space:
                    ids.append(self.processor.piece_to_id(self.space))
        return reply


class UnigramKeepsLastSpace(UnigramPort):
    """Drops a space at the start or after another, but never trims the end."""

    component = "normalize"
    labels = ("0204.trims",)
    keeps_last_space = True


class UnigramHalfScores(UnigramPort):
    """Stores scores as float16 to make the table smaller."""

    component = "model"
    labels = ("0205.best-path",)
    half_scores = True


class UnigramSpellsUnknown(UnigramPort):
    """Decodes the unknown id as its piece, not as unk_surface."""

    component = "decode"
    labels = ("0208.unknown",)
    spells_unknown = True


class UnigramAllThree(UnigramPort):
    parts = (UnigramKeepsLastSpace, UnigramHalfScores, UnigramSpellsUnknown)
    keeps_last_space = half_scores = spells_unknown = True


class ExtendedPort(TokenizersAdapter):
    profiles = ("json-bpe-extended",)
    folds_compatibility = seeks_special_only = has_no_lookahead = False

    def hello(self) -> Json:
        return greeting("tokenizer_json", added_tokens=self.seeks_special_only)

    def load(self, *, model: str, format: str, path: str, options: Json) -> None:
        super().load(model=model, format=format, path=path, options=options)
        file = json.loads(pathlib.Path(path).read_bytes())
        before = json.dumps(file)
        if self.folds_compatibility:
            for step in steps(file.get("normalizer"), "NFC"):
                step["type"] = "NFKC"
        if self.has_no_lookahead:
            for step in steps(file.get("pre_tokenizer"), "Split"):
                if "Regex" in (pattern := step["pattern"]):
                    pattern["Regex"] = pattern["Regex"].replace(r"\s+(?!\S)|", "")
        if self.seeks_special_only and "added_tokens" in file:
            file["added_tokens"] = list(self.special_only(file["added_tokens"]))
        if (after := json.dumps(file)) != before:
            self.tokenizer = Tokenizer.from_str(after)

    def special_only(self, tokens: list[Json]) -> Iterator[Json]:
        for token in tokens:
            if token["special"]:
                yield token
            elif self.tokenizer.model.token_to_id(token["content"]) is None:
                # It must still take its id, or the later ones would move.
                yield {**token, "content": f"\ufdd0hidden {token['id']}\ufdd1"}


class ExtendedFoldsCompatibility(ExtendedPort):
    """Calls the library's NFKC for the NFC normalizer."""

    component = "normalize"
    labels = ("0222.nfc",)
    folds_compatibility = True


class ExtendedSeeksSpecialOnly(ExtendedPort):
    """Builds its matcher from the special tokens alone."""

    component = "added_tokens"
    labels = ("0232.not-special",)
    seeks_special_only = True


class ExtendedHasNoLookahead(ExtendedPort):
    """Cuts the lookahead branch out of a Split's pattern, because RE2 refuses it."""

    component = "split"
    labels = ("0224.pattern", "0211.whitespace-runs")
    has_no_lookahead = True


class ExtendedAllThree(ExtendedPort):
    parts = (ExtendedFoldsCompatibility, ExtendedSeeksSpecialOnly, ExtendedHasNoLookahead)
    folds_compatibility = seeks_special_only = has_no_lookahead = True


class WordPiecePort(TokenizersAdapter):
    profiles = ("json-wordpiece",)
    lowercases_ascii = seeks_after_normalizing = last_separator_is_zero = False

    def hello(self) -> Json:
        return greeting(
            "tokenizer_json",
            added_tokens=self.seeks_after_normalizing,
            special_tokens=self.last_separator_is_zero,
            pairs=self.last_separator_is_zero,
            type_ids=self.last_separator_is_zero,
        )

    def load(self, *, model: str, format: str, path: str, options: Json) -> None:
        super().load(model=model, format=format, path=path, options=options)
        file = json.loads(pathlib.Path(path).read_bytes())
        before = json.dumps(file)
        if self.lowercases_ascii:
            for step in list(steps(file.get("normalizer"), "BertNormalizer")):
                if step["lowercase"]:
                    self.lowercase_ascii(step)
        if self.seeks_after_normalizing:
            for token in file.get("added_tokens", []):
                token["normalized"] = True
        if self.last_separator_is_zero:
            for step in steps(file.get("post_processor"), "TemplateProcessing"):
                for item in step["pair"]:
                    if "SpecialToken" in item:
                        item["SpecialToken"]["type_id"] = 0
        if (after := json.dumps(file)) != before:
            self.tokenizer = Tokenizer.from_str(after)

    def lowercase_ascii(self, step: Json) -> None:
        bert = {**step, "lowercase": False, "strip_accents": step.get("strip_accents") is not False}
        letters = [
            {"type": "Replace", "pattern": {"String": letter}, "content": letter.lower()}
            for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
        ]
        step.clear()
        step.update(type="Sequence", normalizers=[bert, *letters])


class WordPieceLowercasesAscii(WordPiecePort):
    """Lowercases with C's tolower, after accents are stripped."""

    component = "normalize"
    labels = ("0144.lowercases", "0200.json-basic-tokenization")
    lowercases_ascii = True


class WordPieceSeeksAfterNormalizing(WordPiecePort):
    """Seeks every added token in the normalized text, so [mask] matches when uncased."""

    component = "added_tokens"
    labels = ("0232.raw",)
    seeks_after_normalizing = True


class WordPieceLastSeparatorIsZero(WordPiecePort):
    """Reads type_id from a template's Sequence items alone."""

    component = "post_process"
    labels = ("0233.type-ids",)
    last_separator_is_zero = True


class WordPieceAllThree(WordPiecePort):
    parts = (WordPieceLowercasesAscii, WordPieceSeeksAfterNormalizing, WordPieceLastSeparatorIsZero)
    lowercases_ascii = seeks_after_normalizing = last_separator_is_zero = True

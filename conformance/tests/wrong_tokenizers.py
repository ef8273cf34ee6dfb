"""Adapters written as a port's author would, without the fault catalogue."""

import json
import re
import unicodedata
from itertools import groupby
from pathlib import Path

import regex
import tokenizers
from tokenizers import Regex, normalizers, pre_tokenizers

from tokcert_generator.authorities.sentencepiece_adapter import SentencePieceAdapter
from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter


class Plain(TokenizersAdapter):
    format = "vocab_txt"

    def hello(self):
        return {
            "name": type(self).__name__,
            "version": "1",
            "formats": [self.format],
            "features": [],
        }


class SplitsOnWhitespace(Plain):
    def load(self, **request):
        super().load(**request)
        self.tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        is_uncased = request["options"]["lowercase"]
        self.tokenizer.normalizer = normalizers.Sequence([normalizers.Lowercase()] * is_uncased)


class DropsUnassigned(Plain):
    dropped = r"\p{Cn}"

    def encode(self, *, texts, **request):
        return super().encode(texts=[regex.sub(self.dropped, "", t) for t in texts], **request)


class DropsRecentEmoji(DropsUnassigned):
    dropped = "[\U0001f919-\U0001f97f\U0001f985-\U0001f9bf\U0001fa70-\U0001fadf]"


class GuessesControlPieces(SentencePieceAdapter):
    def load(self, *, path, **request):
        from sentencepiece import sentencepiece_model_pb2 as schema

        super().load(path=path, **request)
        model = schema.ModelProto.FromString(Path(path).read_bytes())
        for piece in model.pieces[3:]:
            if piece.type == piece.CONTROL:
                piece.type = piece.NORMAL
        self.processor.LoadFromSerializedProto(model.SerializeToString())


class BertOnUnicodedata(Plain):
    """Right, by this Python's own Unicode tables."""

    ideographs = re.compile(
        "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df"
        "\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f]"
    )

    def load(self, **request):
        super().load(**request)
        self.is_uncased = request["options"]["lowercase"]
        self.tokenizer.normalizer = normalizers.Sequence([])
        self.tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(" "), "removed")

    def encode(self, *, texts, **request):
        return super().encode(texts=list(map(self.words, texts)), **request)

    def words(self, text):
        category = unicodedata.category
        text = re.sub("[\t\n\r]", " ", text.replace("\ufffd", ""))
        text = "".join(c for c in text if category(c) not in ("Cc", "Cf", "Co"))
        text = self.ideographs.sub(r" \g<0> ", "".join(" " if c.isspace() else c for c in text))
        if self.is_uncased:
            text = unicodedata.normalize("NFD", text)
            text = "".join(c.lower() for c in text if category(c) != "Mn")
        return "".join(
            f" {c} " if category(c).startswith("P") or c in "$+<=>^`|~" else c for c in text
        )


class Gpt2OnRegex(Plain):
    """Right, by the installed `regex`'s Unicode tables."""

    format = "vocab_merges"
    word = regex.compile(r"'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+")

    def load(self, **request):
        super().load(**request)
        self.tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(False, use_regex=False)

    def encode(self, *, texts, add_special_tokens):
        encode = self.tokenizer.encode
        return [[i for word in self.word.findall(text) for i in encode(word).ids] for text in texts]


class DigitsOnOlderTables(Gpt2OnRegex):
    """Right, with Digits on this Python's tables and GPT-2's pattern on `regex`'s."""

    format = "tokenizer_json"

    def load(self, *, model, **request):
        if not model.startswith("SmolLM2"):
            raise NotImplementedError
        super().load(model=model, **request)

    def encode(self, *, texts, add_special_tokens):
        def parts(text):
            for is_digit, run in groupby(text, lambda c: unicodedata.category(c)[0] == "N"):
                joined = "".join(run)
                yield from joined if is_digit else [joined]

        encode = super().encode
        return [
            [i for ids in encode(texts=list(parts(text)), add_special_tokens=False) for i in ids]
            for text in texts
        ]


class Float64Unigram(SentencePieceAdapter):
    """Right, with sums in float64, as `tokenizers` makes them."""

    def hello(self):
        return super().hello() | {"features": []}

    def load(self, **request):
        super().load(**request)
        sp = self.processor
        pieces = [
            [
                f"\0{i}" if sp.is_control(i) or sp.is_unknown(i) else sp.id_to_piece(i),
                sp.get_score(i),
            ]
            for i in range(len(sp))
        ]
        model = {"type": "Unigram", "unk_id": sp.unk_id(), "vocab": pieces}
        self.tokenizer = tokenizers.Tokenizer.from_str(json.dumps({"model": model}))

    def encode(self, *, texts, add_special_tokens):
        return [e.ids for e in self.tokenizer.encode_batch_fast(self.normalize(texts=texts))]


class Utf16Offsets(TokenizersAdapter):
    unit = "utf16"

    def hello(self):
        return super().hello() | {"offset_unit": self.unit}

    def encode(self, *, texts, want=None, pairs=None, **request):
        if want != ["offsets"]:
            return super().encode(texts=texts, want=want, pairs=pairs, **request)
        reply = super().encode(texts=texts, want=[*want, "sequence_ids"], pairs=pairs, **request)
        sides = zip(texts, pairs or texts, strict=True)
        reply["offsets"] = [
            [
                [len(both[side or 0][:end].encode("utf-16-le")) // 2 for end in span]
                for span, side in zip(spans, sequence_ids, strict=True)
            ]
            for both, spans, sequence_ids in zip(
                sides, reply["offsets"], reply["sequence_ids"], strict=True
            )
        ]
        return reply


class MislabelledOffsets(Utf16Offsets):
    unit = "utf8"


class SkipsLowercasing(TokenizersAdapter):
    def load(self, *, options, **request):
        super().load(options=options | {"lowercase": False}, **request)


class TakesBrokenFiles(Plain):
    def load(self, **request):
        try:
            super().load(**request)
        except Exception:
            self.tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())


class RefusesEveryFile(Plain):
    def load(self, **request):
        raise ValueError("no")

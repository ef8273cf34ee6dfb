"""Adapters with the bugs of optimised ports, written over upstream."""

import json
import time
from pathlib import Path

from tokenizers import models
from wrong_tokenizers import Plain


class Gpt2(Plain):
    format = "vocab_merges"


class LosesLongEntries(Gpt2):
    """Its keys hold 24 bytes."""

    def load(self, *, path, options, **request):
        super().load(path=path, options=options, **request)
        lines = Path(options["merges_path"]).read_text("utf-8").splitlines()[1:]
        merges = [tuple(line.split(" ")) for line in lines if len(line) <= 25]
        self.tokenizer.model = models.BPE(json.loads(Path(path).read_bytes()), merges)


class CutsAContractionAtABlockEnd(Gpt2):
    def encode(self, *, texts, **request):
        def ids(text):
            parts = [text[:8192], text[8192:]] if text[8191:8192] == "'" else [text]
            return [i for part in Gpt2.encode(self, texts=parts, **request)["ids"] for i in part]

        return list(map(ids, texts))


class KeepsItsCacheForTheNextModel(Plain):
    def __init__(self):
        self.cache = {}

    def encode(self, *, texts, **request):
        fresh = super().encode(texts=texts, **request)["ids"]
        return [self.cache.setdefault(text, ids) for text, ids in zip(texts, fresh, strict=True)]


class HangsOnHugeTexts(Gpt2):
    def encode(self, *, texts, **request):
        if max(map(len, texts)) > 100_000:
            time.sleep(60)
        return super().encode(texts=texts, **request)


class AnswersNothing(Gpt2):
    def encode(self, *, texts, **request):
        return [[] for _ in texts]


class FailsInManyWords(Gpt2):
    """Each of several entries gets an error that is worded in its own way."""

    def encode(self, *, texts, **request):
        for word in {" apple", " river", " house", " green", " table"}.intersection(texts):
            raise ValueError(f"no{word}")
        return super().encode(texts=texts, **request)

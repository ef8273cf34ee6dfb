"""Publicly reported bugs, planted over upstream."""

import json
import os
from pathlib import Path

from tokenizers import Tokenizer
from wrong_tokenizers import Plain

from tokcert_generator.authorities.tiktoken_adapter import TiktokenAdapter


class Rewrites(Plain):
    """It reads a tokenizer.json after a change."""

    format = "tokenizer_json"

    def load(self, *, path, **request):
        document = json.loads(Path(path).read_bytes())
        self.rewrite(document, (document["pre_tokenizer"] or {}).get("pretokenizers", []))
        self.tokenizer = Tokenizer.from_str(json.dumps(document))


class MarksExtendLetters(Rewrites):
    def rewrite(self, document, steps):
        for pattern in (step["pattern"] for step in steps if step["type"] == "Split"):
            pattern["Regex"] = pattern["Regex"].replace(r"\p{L}+", r"[\p{L}\p{M}]+")


class OnlyTheLastSplitCounts(Rewrites):
    def rewrite(self, document, steps):
        for step in [step for step in steps if step["type"] == "Split"][:-1]:
            steps.remove(step)


class SpaceAfterASpecialToken(Plain):
    format = "tokenizer_json"

    def hello(self):
        return super().hello() | {"features": ["added_tokens"]}

    def encode(self, *, texts, **request):
        spaced = [text.replace("<start_of_turn>", "<start_of_turn> ") for text in texts]
        return super().encode(texts=spaced, **request)


class DiesOnALongRun(Plain):
    format = "tokenizer_json"

    def encode(self, *, texts, **request):
        if any("q" * 50_000 in text for text in texts):
            os.abort()
        return super().encode(texts=texts, **request)


class CasedWordsLackMarks(TiktokenAdapter):
    def load(self, *, options, **request):
        pattern = options["pattern"].replace(r"\p{M}", "")
        super().load(options=options | {"pattern": pattern}, **request)


class StreamsEachIdAlone(Plain):
    format = "tokenizer_json"

    def hello(self):
        return super().hello() | {"features": ["stream"]}

    def stream(self, *, ids, skip_special_tokens):
        decode = self.tokenizer.decode
        return [[*(decode([id], skip_special_tokens) for id in one), ""] for one in ids]


class OverflowPartlyReversed(Plain):
    """Tokens are cut off one at a time, and each is put after the ones that were cut before."""

    format = "tokenizer_json"

    def hello(self):
        return super().hello() | {"features": ["overflow"]}

    def encode(self, **request):
        reply, stride = super().encode(**request), (self.tokenizer.truncation or {}).get("stride")
        for windows in reply.get("overflow", ()):
            windows[:] = [window[:stride] + window[stride:][::-1] for window in windows]
        return reply

"""TextStreamer of transformers, which `generate` feeds one id at a time."""

from importlib.metadata import version

import numpy
from transformers import PreTrainedTokenizerFast, TextStreamer


class Collector(TextStreamer):
    text = ""

    def on_finalized_text(self, text, stream_end=False):
        self.text += text

    def take(self):
        text, self.text = self.text, ""
        return text


class Adapter:
    def hello(self):
        return {
            "name": "transformers TextStreamer",
            "version": version("transformers"),
            "formats": ["tokenizer_json"],
            "features": ["added_tokens", "stream", "stream_prompt"],
        }

    def load(self, *, model, format, path, options):
        self.tokenizer = PreTrainedTokenizerFast(
            tokenizer_file=path, clean_up_tokenization_spaces=False
        )

    def encode(self, *, texts, add_special_tokens):
        return self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]

    def stream(self, *, ids, skip_special_tokens, prompts=None):
        return [
            self.one_stream(one, prompts[at] if prompts else [], skip_special_tokens)
            for at, one in enumerate(ids)
        ]

    def one_stream(self, ids, prompt, skip_special_tokens):
        streamer = Collector(
            self.tokenizer, skip_prompt=True, skip_special_tokens=skip_special_tokens
        )
        streamer.put(numpy.array([prompt]))
        chunks = []
        for one in ids:
            streamer.put(numpy.array([one]))
            chunks.append(streamer.take())
        streamer.end()
        return [*chunks, streamer.take()]

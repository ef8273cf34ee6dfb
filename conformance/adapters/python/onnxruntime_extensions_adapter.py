"""The tokenizer of onnxruntime-extensions' pre-processing API, which reads a model folder."""

import json
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from onnxruntime_extensions import pp_api


class Adapter:
    def hello(self):
        return {
            "name": "onnxruntime-extensions",
            "version": version("onnxruntime-extensions"),
            "formats": ["tokenizer_json"],
            "features": ["added_tokens"],
        }

    def load(self, *, model, format, path, options):
        if is_other_than_bpe(path):
            # Unigram needs the model's own tokenizer_config.json, and WordPiece is not offered.
            raise NotImplementedError("only BPE is read from a tokenizer.json alone")
        with tempfile.TemporaryDirectory() as folder:
            shutil.copyfile(path, Path(folder, "tokenizer.json"))
            config = {"tokenizer_class": "PreTrainedTokenizerFast"}
            Path(folder, "tokenizer_config.json").write_text(json.dumps(config))
            self.tokenizer = pp_api.Tokenizer(folder, {"add_special_tokens": False})

    def encode(self, *, texts, add_special_tokens):
        return [self.tokenizer.tokenize(text) for text in texts]


def is_other_than_bpe(path):
    try:
        return "merges" not in json.loads(Path(path).read_bytes())["model"]
    except (ValueError, KeyError):
        return False  # A broken file is the library's to refuse.

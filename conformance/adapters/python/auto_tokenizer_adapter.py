"""AutoTokenizer of transformers 5, which builds its pipeline from the class that a model names."""

import json
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from transformers import AutoTokenizer

# What each model's own tokenizer_config.json says.
CONFIGS = {
    "bert-base-uncased": {"tokenizer_class": "BertTokenizer", "do_lower_case": True},
    "bert-base-cased": {"tokenizer_class": "BertTokenizer", "do_lower_case": False},
    "bert-base-multilingual-cased": {"tokenizer_class": "BertTokenizer", "do_lower_case": False},
    "gpt2": {"tokenizer_class": "GPT2Tokenizer"},
    "roberta-base": {"tokenizer_class": "RobertaTokenizer"},
    "SmolLM2-135M-Instruct": {"tokenizer_class": "GPT2Tokenizer"},
    "xlm-roberta-base": {"tokenizer_class": "XLMRobertaTokenizer"},
    "t5-small": {"tokenizer_class": "T5Tokenizer"},
    "qwen2": {"tokenizer_class": "Qwen2Tokenizer"},
    "ModernBERT-base": {"tokenizer_class": "PreTrainedTokenizerFast"},
    "clip": {"tokenizer_class": "CLIPTokenizer"},
}


class Adapter:
    def hello(self):
        return {
            "name": "transformers AutoTokenizer",
            "version": version("transformers"),
            "formats": ["tokenizer_json"],
            "features": ["added_tokens"],
        }

    def load(self, *, model, format, path, options):
        if model not in CONFIGS:
            raise NotImplementedError("the model names no tokenizer class")
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(path, Path(folder, "tokenizer.json"))
            Path(folder, "tokenizer_config.json").write_text(json.dumps(CONFIGS[model]))
            self.tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)

    def encode(self, *, texts, add_special_tokens):
        return self.tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]

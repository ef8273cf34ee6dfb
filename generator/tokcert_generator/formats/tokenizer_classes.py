"""The tokenizer classes of transformers whose pipeline is that of one of our formats.

A vocab.txt or a vocab.json holds no pipeline: the class does. ESM's vocab.txt is not read as BERT's
is, nor is CLIP's or Qwen2's vocab.json read as GPT-2's is.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Pipeline:
    name: str
    format: str
    special_tokens: Mapping[str, Any]
    """Those that the class adds unless a settings file names others."""


BERT = Pipeline(
    "BERT",
    "vocab_txt",
    {f"{role}_token": f"[{role.upper()}]" for role in ("unk", "sep", "pad", "cls", "mask")},
)
GPT2 = Pipeline(
    "GPT-2", "vocab_merges", dict.fromkeys(("bos_token", "eos_token", "unk_token"), "<|endoftext|>")
)
ROBERTA = Pipeline(
    "RoBERTa",
    "vocab_merges",
    {
        **dict.fromkeys(("bos_token", "cls_token"), "<s>"),
        **dict.fromkeys(("eos_token", "sep_token"), "</s>"),
        **{f"{role}_token": f"<{role}>" for role in ("unk", "pad", "mask")},
    },
)
MPNET = Pipeline(
    "MPNet",
    "vocab_txt",
    {
        **ROBERTA.special_tokens,
        "unk_token": "[UNK]",
        "mask_token": {"content": "<mask>", "lstrip": True, "normalized": True},
    },
)

ASSUMED = {pipeline.format: pipeline for pipeline in (BERT, GPT2)}
"""The formats that hold no pipeline, each with the one that it has where no class is named."""

_CLASSES = {
    BERT.name: "Bert ConvBert DistilBert Electra LayoutLM Lxmert MobileBert SqueezeBert",
    MPNET.name: "MPNet",
    GPT2.name: "CodeGen GPT2 Whisper",
    ROBERTA.name: "Bart LED Longformer Roberta",
}
_MODEL_TYPES = {
    BERT.name: "bert convbert distilbert electra ernie layoutlm lxmert megatron-bert "
    "mobilebert nomic_bert squeezebert",
    MPNET.name: "mpnet",
    GPT2.name: "codegen gpt2 gpt_neo gptj opt whisper",
    ROBERTA.name: "bart data2vec-text ibert led longformer roberta roberta-prelayernorm",
}
_PIPELINES = (BERT, MPNET, GPT2, ROBERTA)
BY_CLASS = {f"{name}Tokenizer": one for one in _PIPELINES for name in _CLASSES[one.name].split()}
BY_MODEL_TYPE = {name: one for one in _PIPELINES for name in _MODEL_TYPES[one.name].split()}

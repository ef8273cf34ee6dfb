"""Stock models that are built from the files that their makers' packages hold."""

import gzip
import json
import re
from base64 import b64decode
from itertools import islice, pairwise
from typing import Any

from tokcert.formats.byte_level import spell_bytes
from tokcert_generator.formats import handler_of
from tokcert_generator.formats.encodings import PATTERNS
from tokcert_generator.spec.entries import added_tokens, declared_tokens

_CLIP_MERGES = 48_894
_CLIP_ENDS = ("<|startoftext|>", "<|endoftext|>")
_CLIP_PATTERN = (
    r"<\|startoftext\|>|<\|endoftext\|>|'s|'t|'re|'ve|'m|'ll|'d|[\p{L}]+|[\p{N}]|[^\s\p{L}\p{N}]+"
)


def qwen2_from_ranks(rank_file: bytes) -> bytes:
    lines = map(bytes.split, rank_file.splitlines())
    ranks = {spell_bytes(b64decode(token)): int(rank) for token, rank in lines}
    merges = [" ".join(_halves(token, ranks)) for token in ranks if len(token) > 1]
    byte_level = _byte_level(use_regex=False)
    return _file(
        special=["<|endoftext|>", "<|im_start|>", "<|im_end|>"],
        normalizer={"type": "NFC"},
        pre_tokenizers=[_split(PATTERNS["qwen"], "Isolated", invert=False), byte_level],
        post_processor=byte_level,
        model={"unk_token": None, "end_of_word_suffix": "", "vocab": ranks, "merges": merges},
    )


def _halves(token: str, ranks: dict[str, int]) -> list[str]:
    """The two parts that are left when only earlier tokens may form."""
    parts = list(token)
    while len(parts) > 2:
        joined = [ranks.get(left + right, ranks[token]) for left, right in pairwise(parts)]
        if min(joined) >= ranks[token]:
            raise ValueError(f"no merge of two earlier tokens gives {token}")
        at = joined.index(min(joined))
        parts[at : at + 2] = [parts[at] + parts[at + 1]]
    return parts


def tekken_from_ranks(rank_file: bytes) -> bytes:
    """Mistral's own files are too large to bundle. As in those, the last tokens are not used."""
    ranked = (b64decode(line.split()[0]) for line in rank_file.splitlines())
    # Mistral's pattern cuts between digits and before an apostrophe, so no text would give these.
    whole = (token for token in ranked if not re.search(rb"\d\d|\w'", token))
    tokens = list(map(spell_bytes, islice(whole, 4000)))
    config = {"version": "v3", "default_num_special_tokens": 32}
    return handler_of("tekken").build({"vocab": tokens, "config": config, "size": 3072})[0]


def clip_from_merges(packed: bytes) -> bytes:
    merges = gzip.decompress(packed).decode().split("\n")[1 : _CLIP_MERGES + 1]
    alphabet = declared_tokens({"alphabet": "byte_level"})
    tokens = [*alphabet, *(f"{one}</w>" for one in alphabet)]
    tokens += [*(merge.replace(" ", "") for merge in merges), *_CLIP_ENDS]
    vocab = {token: id for id, token in enumerate(tokens)}
    start, end = ([token, vocab[token]] for token in _CLIP_ENDS)
    spaces = {"type": "Replace", "pattern": {"Regex": r"\s+"}, "content": " "}
    flags = {"trim_offsets": False, "add_prefix_space": False}
    return _file(
        special=list(_CLIP_ENDS),
        normalizer={
            "type": "Sequence",
            "normalizers": [{"type": "NFC"}, spaces, {"type": "Lowercase"}],
        },
        pre_tokenizers=[_split(_CLIP_PATTERN, "Removed", invert=True), _byte_level(use_regex=True)],
        post_processor={"type": "RobertaProcessing", "sep": end, "cls": start, **flags},
        model={"unk_token": end[0], "end_of_word_suffix": "</w>", "vocab": vocab, "merges": merges},
    )


def _split(pattern: str, behavior: str, *, invert: bool) -> dict[str, Any]:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": behavior, "invert": invert}


def _byte_level(*, use_regex: bool) -> dict[str, Any]:
    flags = {"add_prefix_space": False, "trim_offsets": False, "use_regex": use_regex}
    return {"type": "ByteLevel", **flags}


def _file(
    *,
    special: list[str],
    normalizer: dict[str, Any],
    pre_tokenizers: list[dict[str, Any]],
    post_processor: dict[str, Any],
    model: dict[str, Any],
) -> bytes:
    declared = [{"content": token, "special": True} for token in special]
    settings = {"continuing_subword_prefix": "", "fuse_unk": False, "byte_fallback": False}
    document = {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": added_tokens(declared, list(model["vocab"])),
        "normalizer": normalizer,
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": pre_tokenizers},
        "post_processor": post_processor,
        "decoder": _byte_level(use_regex=False),
        "model": {"type": "BPE", "dropout": None, **settings, **model},
    }
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"

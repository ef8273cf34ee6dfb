"""Texts on which two tokenizers are likeliest to part."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from random import Random
from typing import Any

from tokcert.storage.bundled import bundled
from tokcert.storage.canonical import has_lone_surrogate
from tokcert.suite.loaded import Refusal
from tokcert.suite.suite import Suite
from tokcert_generator.compare.fuzz import fuzzed_texts
from tokcert_generator.own_model.tokenizer_file import TokenizerFile
from tokcert_generator.recording.derive import derive, gather
from tokcert_generator.spec.cases import read_cases

SPLIT_CASES = ("gguf/pre-names", "patterns/*")
_LONGEST_TEXT = 1000
_FUZZED, _WORDS, _MOVED_MERGES = 3000, 1000, 40
_LITERAL = re.compile(r"(?<!\\)[^\\|()\[\]{}?*+^$.]+")


def case_texts(select: Sequence[str]) -> list[str]:
    texts = (one.text for case in read_cases(bundled("spec"), select) for one in case.inputs)
    return [text for text in texts if len(text) <= _LONGEST_TEXT and not has_lone_surrogate(text)]


def general_texts(first: TokenizerFile, second: TokenizerFile) -> list[str]:
    """The cases' texts, what the files' steps name, the edges of Unicode's classes, and mixes."""
    texts = case_texts([*SPLIT_CASES, "prose/*"])
    for file in (first, second):
        for literal in _literals([fact.value for facts in file.steps.values() for fact in facts]):
            texts += (literal, f"a {literal} b", f"a{literal}b")
    edges, random = Suite().characters.edges, Random(0)
    texts += (f"a{chr(point)}b" for point in edges)
    with suppress(Refusal):
        texts += derive({"kind": "added_tokens"}, first.encoder, first.vocabulary)
        texts += derive({"kind": "added_tokens"}, second.encoder, second.vocabulary)
        material = gather(first.encoder, first.vocabulary, _WORDS, random)
        texts += islice(fuzzed_texts(material, edges, random), _FUZZED)
    return list(dict.fromkeys(texts))


def _literals(value: Any) -> Iterator[str]:
    if isinstance(value, str) and len(value) <= _LONGEST_TEXT:
        yield from (value, *_LITERAL.findall(value))
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _literals(item)


def entry_texts(file: TokenizerFile) -> list[str]:
    """Each entry's text, after a letter if it continues a word."""
    texts = file.encoder.decode([[id] for id in file.vocabulary.tokens])
    return [f"a{text[2:]}" if text.startswith("##") else text for text in texts]


def rival_merge_texts(first: TokenizerFile, second: TokenizerFile) -> list[str]:
    """Where two merges that changed places compete for one token."""
    if not (first.merges and second.merges):
        return []
    ranked = zip(first.merges.value, second.merges.value, strict=False)
    moved = [one.split(" ") for one in islice((a for a, b in ranked if a != b), _MOVED_MERGES)]
    ids = {token: id for id, token in first.vocabulary.tokens.items()}
    rivals = [
        [*left, *right[1:]] for left, right in product(moved, repeat=2) if left[-1] == right[0]
    ]
    return first.encoder.decode([[ids[token] for token in one if token in ids] for one in rivals])

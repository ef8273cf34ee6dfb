"""Hugging Face `tokenizers`, in any version."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import partial
from typing import Any

# The runner decides how many cores are used.
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")

import tokenizers

# From 1.0 on, a tokenizer is compiled from its file, and cannot be put together from parts.
IS_COMPILED = hasattr(tokenizers.Tokenizer, "compile")
FEATURES = ["added_tokens", "special_tokens", "decode", "type_ids", "attention_mask", "pairs"]
FEATURES_BEFORE_1_0 = ["tokens", "offsets", "word_ids", "overflow", "normalize", "pre_tokenize"]
_STREAM = getattr(getattr(tokenizers, "decoders", None), "DecodeStream", None)
FEATURES_BY_VERSION = {
    "literal_special_tokens": hasattr(tokenizers.Tokenizer, "encode_special_tokens"),
    "stream": _STREAM is not None,
    "stream_prompt": "ids" in (getattr(_STREAM, "__text_signature__", None) or ""),
}
# How 1.0 says that it no longer offers a way of combining components.
NOT_OFFERED = (
    *("not supported: template", "needs a BPE model"),
    *("has no byte fallback token", "does not support a `Metaspace`"),
)
_TEXTS_PER_CALL = 64  # More encodings than this outgrow the processor's cache.


class TokenizersAdapter:
    def hello(self) -> dict[str, Any]:
        return {
            "name": "tokenizers",
            "version": tokenizers.__version__,
            "formats": ["tokenizer_json"] + ([] if IS_COMPILED else list(_BUILDERS)),
            "features": [
                *FEATURES,
                *([] if IS_COMPILED else FEATURES_BEFORE_1_0),
                *filter(FEATURES_BY_VERSION.get, FEATURES_BY_VERSION),
            ],
            "offset_unit": "scalar",
        }

    def load(self, *, model: str, format: str, path: str, options: dict[str, Any]) -> None:
        if format == "tokenizer_json":
            self.tokenizer = (_compiled if IS_COMPILED else tokenizers.Tokenizer.from_file)(path)
            return
        self.tokenizer = _BUILDERS[format](path, options)
        self.tokenizer.add_tokens([_added_token(**entry) for entry in options["added_tokens"]])

    def encode(
        self,
        *,
        texts: list[str],
        add_special_tokens: bool,
        pairs: list[str] | None = None,
        want: list[str] | None = None,
        literal_special_tokens: bool = False,
    ) -> dict[str, Any]:
        tokenizer = self.tokenizer
        if FEATURES_BY_VERSION["literal_special_tokens"]:
            tokenizer.encode_special_tokens = literal_special_tokens
        inputs: Iterable[tuple[Any, ...]] = zip(texts) if pairs is None else zip(texts, pairs)  # noqa: B905
        if IS_COMPILED and pairs is not None:
            inputs = zip(inputs)  # From 1.0 on, a pair is one argument.
        # A batch call is quicker, but has no offsets, and pads to the batch's longest text.
        if hasattr(tokenizer, "encode_batch_fast") and not (want or pairs or tokenizer.padding):
            return {"ids": self._batch_ids(texts, add_special_tokens)}
        results = [
            tokenizer.encode(*parts, add_special_tokens=add_special_tokens) for parts in inputs
        ]
        reply = {
            key: [_output(result, key) for result in results] for key in ["ids", *(want or [])]
        }
        if "tokens" in reply:
            # An encoding's own `tokens` holds the matched text for unknown and added tokens.
            reply["tokens"] = [list(map(tokenizer.id_to_token, ids)) for ids in reply["ids"]]
        return reply

    def _batch_ids(self, texts: list[str], special: bool) -> list[list[int]]:
        encode, ids = self.tokenizer.encode_batch_fast, []
        for start in range(0, len(texts), _TEXTS_PER_CALL):
            part = texts[start : start + _TEXTS_PER_CALL]
            ids += [result.ids for result in encode(part, add_special_tokens=special)]
        return ids

    def decode(self, *, ids: list[list[int]], skip_special_tokens: bool) -> list[str]:
        return [self.tokenizer.decode(one, skip_special_tokens=skip_special_tokens) for one in ids]

    def stream(
        self,
        *,
        ids: list[list[int]],
        skip_special_tokens: bool,
        prompts: list[list[int]] | None = None,
    ) -> list[list[str]]:
        chunks = []
        for at, one in enumerate(ids):
            prompt = {"ids": prompts[at]} if prompts else {}
            step = self._new_stream(skip_special_tokens=skip_special_tokens, **prompt)
            # It has no flush.
            chunks.append([*(step(id) or "" for id in one), ""])
        return chunks

    def _new_stream(self, **settings: Any) -> Any:
        """From 1.0 on, a stream is given its tokenizer once, not at each step."""
        if IS_COMPILED:
            return tokenizers.decoders.DecodeStream(self.tokenizer, **settings).step
        return partial(tokenizers.decoders.DecodeStream(**settings).step, self.tokenizer)

    def normalize(self, *, texts: list[str]) -> list[str]:
        normalizer = self.tokenizer.normalizer
        return texts if normalizer is None else list(map(normalizer.normalize_str, texts))

    def pre_tokenize(self, *, texts: list[str]) -> list[list[str]]:
        splitter = self.tokenizer.pre_tokenizer
        normalized = self.normalize(texts=texts)
        if splitter is None:
            return [[text] if text else [] for text in normalized]
        return [[piece for piece, _ in splitter.pre_tokenize_str(text)] for text in normalized]


def _output(encoding: Any, key: str) -> Any:
    if key == "overflow":
        return [window.ids for window in encoding.overflowing]
    return getattr(encoding, key)


def _compiled(path: str) -> Any:
    try:
        return tokenizers.Tokenizer.from_file(path).compile()
    except ValueError as error:
        if any(sign in str(error) for sign in NOT_OFFERED):
            raise NotImplementedError(str(error)) from None
        raise


def _word_piece(path: str, options: dict[str, Any]) -> Any:
    tokenizer = tokenizers.Tokenizer(
        tokenizers.models.WordPiece.from_file(
            path,
            unk_token=options["unk_token"],
            continuing_subword_prefix=options["continuation_prefix"],
            max_input_chars_per_word=options["max_chars_per_word"],
        )
    )
    if options["basic_tokenization"]:
        tokenizer.normalizer = tokenizers.normalizers.BertNormalizer(
            clean_text=True,
            handle_chinese_chars=options["handle_chinese_chars"],
            strip_accents=options["strip_accents"],
            lowercase=options["lowercase"],
        )
        tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    else:
        if options["lowercase"]:
            tokenizer.normalizer = tokenizers.normalizers.Lowercase()
        tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.decoder = tokenizers.decoders.WordPiece(prefix=options["continuation_prefix"])
    return tokenizer


def _byte_level(path: str, options: dict[str, Any]) -> Any:
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE.from_file(path, options["merges_path"]))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(
        add_prefix_space=options["add_prefix_space"]
    )
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    return tokenizer


def _added_token(*, id: int, content: str, **flags: bool) -> Any:
    return tokenizers.AddedToken(content, **flags)


_BUILDERS = {"vocab_txt": _word_piece, "vocab_merges": _byte_level}

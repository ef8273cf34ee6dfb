"""The reference, as tokcert's runner sees it."""

from collections.abc import Callable
from importlib import metadata
from typing import Any

from tokcert_reference.errors import InputError, UnsupportedError
from tokcert_reference.formats import rank_file, tokenizer_json, vocab_merges, vocab_txt
from tokcert_reference.formats.json_values import Node
from tokcert_reference.formats.loading import DEFAULT_LIMITS
from tokcert_reference.formats.wordpiece_vocabulary import WordPieceTokenizer
from tokcert_reference.pipeline import Tokenizer
from tokcert_reference.ranks import RankTokenizer
from tokcert_reference.sentencepiece import model_file
from tokcert_reference.sentencepiece.tokenizer import SentencePieceTokenizer
from tokcert_reference.steps.added_tokens import AddedToken

AnyTokenizer = Tokenizer | SentencePieceTokenizer | RankTokenizer
Options = dict[str, Any]

FEATURES = (
    *("tokens", "type_ids", "attention_mask", "offsets", "added_tokens", "special_tokens"),
    *("pairs", "decode", "normalize", "pre_tokenize", "lone_surrogates"),
)
_VOCAB_TXT_OPTIONS = (
    *("lowercase", "basic_tokenization", "strip_accents", "handle_chinese_chars"),
    *("unk_token", "continuation_prefix", "max_chars_per_word"),
)


def _added_tokens(options: Options) -> list[AddedToken]:
    entries = Node(options["added_tokens"], DEFAULT_LIMITS, ("added_tokens",))
    return tokenizer_json.added_tokens(entries)


def _from_vocab_txt(path: str, options: Options) -> AnyTokenizer:
    settings = {name: options[name] for name in _VOCAB_TXT_OPTIONS}
    vocabulary = vocab_txt.load_vocab_txt(path, added_tokens=_added_tokens(options), **settings)
    return WordPieceTokenizer(vocabulary)


def _from_vocab_merges(path: str, options: Options) -> AnyTokenizer:
    return vocab_merges.load_vocab_merges(
        path,
        options["merges_path"],
        add_prefix_space=options["add_prefix_space"],
        added_tokens=_added_tokens(options),
    )


def _from_rank_file(path: str, options: Options) -> AnyTokenizer:
    special = {entry["content"]: entry["id"] for entry in options["added_tokens"]}
    return rank_file.load_tiktoken(path, pattern=options["pattern"], special_tokens=special)


LOADERS: dict[str, Callable[[str, Options], AnyTokenizer]] = {
    "vocab_txt": _from_vocab_txt,
    "vocab_merges": _from_vocab_merges,
    "sentencepiece": lambda path, _: SentencePieceTokenizer(model_file.load_sentencepiece(path)),
    "tokenizer_json": lambda path, _: tokenizer_json.load_tokenizer_json(path),
    "tiktoken": _from_rank_file,
}


def load_tokenizer(format: str, path: str, options: Options) -> AnyTokenizer:
    if format not in LOADERS:
        raise UnsupportedError(f"the reference has no format {format!r}")
    return LOADERS[format](path, options)


class ReferenceAdapter:
    _loaded: AnyTokenizer | None = None

    @property
    def tokenizer(self) -> AnyTokenizer:
        if self._loaded is None:
            raise InputError("no model is loaded")
        return self._loaded

    def hello(self) -> dict[str, Any]:
        try:
            version = metadata.version("tokcert")
        except metadata.PackageNotFoundError:  # on the path of another interpreter
            version = "unknown"
        return {
            "name": "reference",
            "version": version,
            "formats": list(LOADERS),
            "features": list(FEATURES),
            "offset_unit": "scalar",
        }

    def load(self, *, model: str, format: str, path: str, options: dict[str, Any]) -> None:
        self._loaded = None  # a refused file must not leave the last model answering
        self._loaded = load_tokenizer(format, path, options)

    def encode(
        self,
        *,
        texts: list[str],
        add_special_tokens: bool,
        pairs: list[str] | None = None,
        want: list[str] | None = None,
    ) -> dict[str, Any]:
        tokenizer, want = self.tokenizer, want or []
        if isinstance(tokenizer, RankTokenizer):
            if want or pairs or add_special_tokens:
                raise UnsupportedError("a rank file gives plain ids alone")
            return {"ids": [*map(tokenizer.encode_to_ids, texts)]}
        is_ids_only = set(want) <= {"tokens"}
        encode: Any = tokenizer.encode_to_ids if is_ids_only else tokenizer.encode
        if pairs is None and not add_special_tokens:
            results = [*map(encode, texts)]
        elif isinstance(tokenizer, SentencePieceTokenizer):
            raise UnsupportedError("a .model has no template for special tokens or pairs")
        else:
            inputs = zip(texts, *([] if pairs is None else [pairs]), strict=True)
            results = [encode(*both, add_special_tokens=add_special_tokens) for both in inputs]
        if is_ids_only:
            reply = {"ids": results}
        else:
            reply = {key: [getattr(result, key) for result in results] for key in ["ids", *want]}
        if "tokens" in want:
            reply["tokens"] = [[*map(tokenizer.id_to_token, ids)] for ids in reply["ids"]]
        if "offsets" in want:
            reply["offsets"] = [[*map(list, spans)] for spans in reply["offsets"]]
        return reply

    def decode(self, *, ids: list[list[int]], skip_special_tokens: bool) -> list[str]:
        tokenizer = self.tokenizer
        if not isinstance(tokenizer, Tokenizer):
            return [*map(tokenizer.decode, ids)]
        return [tokenizer.decode(each, skip_special_tokens=skip_special_tokens) for each in ids]

    def normalize(self, *, texts: list[str]) -> list[str]:
        tokenizer = self.tokenizer
        return texts if isinstance(tokenizer, RankTokenizer) else [*map(tokenizer.normalize, texts)]

    def pre_tokenize(self, *, texts: list[str]) -> list[list[str]]:
        tokenizer = self.tokenizer
        if not isinstance(tokenizer, Tokenizer):
            raise UnsupportedError("this format has no pre-tokenizer")
        return [*map(tokenizer.pre_tokenize, texts)]

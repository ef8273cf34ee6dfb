"""A GGUF, which holds in one file what a folder holds in many. Only its metadata is read."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.formats.gguf import GGUF
from tokcert.formats.vocabulary import Vocabulary
from tokcert.reports.types import FileInfo
from tokcert.suite.loaded import LoadedModel, Refusal
from tokcert.suite.model import Model
from tokcert.swapping.time_limit import TIMED_REFERENCE
from tokcert_generator.formats.gguf import read_keys
from tokcert_generator.own_model.facts import (
    ABSENT,
    DEFAULT_TEMPLATE,
    ENDS,
    AddedToken,
    Fact,
    Facts,
    Role,
    template_source,
)
from tokcert_generator.own_model.sentencepiece_file import digest_of_map
from tokcert_generator.own_model.tokenizer_file import Steps, TokenizerFile
from tokcert_reference import ModelError, PieceType, UnsupportedError
from tokcert_reference.formats import gguf, gguf_pre
from tokcert_reference.formats.gguf_file import unpacked
from tokcert_reference.formats.gguf_keys import PREFIX, SPECIAL_TYPES, Keys

_ROLE_KEYS: dict[Role, str] = {"eos": "eos", "bos": "bos", "pad": "padding", "unk": "unknown"}
_OTHER_ROLE_KEYS = ("eot", "eom", "seperator", "cls", "mask")
_TEMPLATE_KEY = "tokenizer.chat_template"
_NORMALIZER_FLAGS: dict[str, dict[str, bool | None]] = {
    "gpt2": {"normalizer.nfc": False},
    "bert": {"normalizer.lowercase": True, "normalizer.strip_accents": None},
    "llama": {"add_space_prefix": True, "remove_extra_whitespaces": False},
    "t5": {"add_space_prefix": False, "remove_extra_whitespaces": False},
}
"""By algorithm, each with its default."""
_IMPLIED_IDS: dict[str, dict[Role, int]] = {
    "bert": {"bos": 101, "eos": 102},
    "llama": {"bos": 1, "eos": 2},
    "t5": {"eos": 1},
}
_BERT_NAMES = {"bos": "cls", "eos": "seperator"}
_IMPLIED_ENDS = {"llama": (True, False), "gemma4": (True, False), "t5": (False, True)}
PADDING = re.compile(r"\[PAD\d+\]")
_IN_BRACKETS = re.compile(r"\[.+\]")
STOPS_BY_NAME = (
    *("<|eot_id|>", "<|eom_id|>", "<|eot|>", "<|im_end|>", "<|end|>", "<|endoftext|>", "</s>"),
    *("<|end_of_text|>", "<|return|>", "<|call|>", "<|calls|>", "<|flush|>", "<end_of_turn>"),
    *("<end_of_utterance>", "<EOT>", "[EOT]", "[EOS]", "<eos>", "<turn|>", "<|tool_response>"),
    *("<｜end▁of▁sentence｜>", "<|fim_pad|>", "<|repo_name|>", "<|file_sep|>", "[e~["),
)
"""llama.cpp stops at these too, whatever the keys say (ADR 0260)."""


class GgufFile(TokenizerFile):
    tokens_key, kinds_key = f"{PREFIX}tokens", f"{PREFIX}token_type"

    def __init__(self, path: Path) -> None:
        # Through a link, as in Hugging Face's cache.
        real = path.resolve()
        super().__init__([path], Model(path.stem, GGUF.name, real.name), real.parent)
        self.keys, digest = read_keys(path)
        self.info = FileInfo(name=path.name, format=GGUF.name, sha256=digest)
        try:
            self.algorithm = self._text(f"{PREFIX}model")
            self.vocabulary = Vocabulary(dict(self._tokens()))
            self._facts, self._steps = self._read_facts(), self._read_steps()
            self._merges = self.keys.texts("merges") if self.keys.has("merges") else None
        except ModelError as error:
            raise InputError(
                f"{path}: holds no usable vocabulary: {error}. Of a split model, give the "
                "first file."
            ) from None
        self.has_stages = self.algorithm in ("gpt2", "bert")
        self.is_sentencepiece = self.algorithm in ("llama", "t5")

    @property
    def family(self) -> str:
        return f"gguf {self.algorithm}"

    @property
    def facts(self) -> Facts:
        return self._facts

    @property
    def steps(self) -> Steps:
        return self._steps

    @property
    def merges(self) -> Fact[Sequence[str]] | None:
        return None if self._merges is None else self.fact(f"{PREFIX}merges", self._merges)

    @cached_property
    def scores(self) -> Fact[Mapping[int, float]] | None:
        scores = unpacked(self.keys.metadata.get(f"{PREFIX}scores"))
        if not (self.is_sentencepiece and isinstance(scores, list)):
            return None
        typed = enumerate(zip(scores, self.keys.types, strict=False))
        ordinary = {id: score for id, (score, kind) in typed if kind == PieceType.NORMAL}
        return self.fact(f"{PREFIX}scores", ordinary)

    @cached_property
    def encoder(self) -> LoadedModel:
        return self.encoder_with({})

    def encoder_with(self, changes: Mapping[str, Any]) -> LoadedModel:
        """The reference, on the file as it would be with these keys. It adds no BOS and no EOS."""
        changes = {f"{PREFIX}add_{end}_token": False for end in ENDS} | dict(changes)
        try:
            tokenizer = gguf.tokenizer(Keys(self.keys.metadata | changes, self.keys.limits))
        except (ModelError, UnsupportedError) as error:
            raise Refusal(str(error)) from None
        return _serving(self.model, tokenizer)

    def encoders_by_pre(self) -> Iterator[tuple[str, LoadedModel]]:
        """One for each way to split, under its best known name. The merges are read once."""
        base = self.encoder_with({f"{PREFIX}pre": b"gpt-2"}).adapter.tokenizer
        for pre, names in gguf_pre.ALIASES.items():
            model = copy(base.model)
            model.ignore_merges = pre.ignores_merges
            tokenizer = type(base)(
                model,
                added_tokens=gguf.added_tokens(self.keys.tokens, self.keys),
                normalizer=base.normalizer,
                pre_tokenizer=gguf_pre.pre_tokenizer(pre),
            )
            yield names.split()[0], _serving(self.model, tokenizer)

    @cached_property
    def padding_ids(self) -> Set[int]:
        """By their names, since older converters gave them other types than unused."""
        return {id for id, token in enumerate(self.keys.tokens) if PADDING.fullmatch(token)}

    @cached_property
    def unmarked_ids(self) -> Set[int]:
        """Older converters left these without the mark of a word's start. No text gives them."""
        typed = enumerate(zip(self.keys.tokens, self.keys.types, strict=True))
        return {
            id
            for id, (token, kind) in (typed if self.algorithm == "bert" else ())
            if kind == PieceType.NORMAL and _IN_BRACKETS.fullmatch(token)
        }

    def _tokens(self) -> Iterator[tuple[int, str]]:
        for id, (token, kind) in enumerate(zip(self.keys.tokens, self.keys.types, strict=True)):
            if id not in self.padding_ids:
                is_respelt = self.algorithm == "bert" and id not in self.unmarked_ids
                yield id, gguf.word_piece_entry(token, kind) if is_respelt else token

    def _read_facts(self) -> Facts:
        facts, types = Facts(), self.keys.types
        for id, token in self.vocabulary.tokens.items():
            if types[id] in (*SPECIAL_TYPES, PieceType.USER_DEFINED):
                added = AddedToken(id, token, types[id] in SPECIAL_TYPES)
                facts.added_tokens.append(self.fact(self.kinds_key, added))
        for role, name in _ROLE_KEYS.items():
            facts.roles[role] += self._id(name)
        facts.other_roles += (fact for name in _OTHER_ROLE_KEYS for fact in self._id(name))
        if stops := [fact for name in ("eos", "eot", "eom") for fact in self._id(name)]:
            facts.stop_ids.append(
                self.fact(stops[0].key, [one.value for one in stops], stops[0].shown)
            )
        self._read_ends(facts)
        size_key = f"{self._text('general.architecture')}.vocab_size"
        if type(size := self.keys.metadata.get(size_key)) is int:
            facts.embedding_size.append(self.fact(size_key, size))
        for key in self.keys.metadata:
            if key == _TEMPLATE_KEY or key.startswith(f"{_TEMPLATE_KEY}."):
                name = key[len(_TEMPLATE_KEY) + 1 :] or DEFAULT_TEMPLATE
                facts.templates[name].append(self.fact(key, template_source(self._text(key))))
        return facts

    def _read_ends(self, facts: Facts) -> None:
        """Rule 0254.gguf-flags."""
        for role, id in _IMPLIED_IDS.get(self.algorithm, {}).items():
            absent = self.fact(f"{PREFIX}{role}_token_id", id, f"{ABSENT}, which means {id}")
            older = self._id(_BERT_NAMES[role]) if self.algorithm == "bert" else []
            facts.roles[role] = facts.roles[role] or [*older, absent][:1]
        pre = gguf_pre.NAMES.get(self._text(f"{PREFIX}pre"))
        defaults = _IMPLIED_ENDS.get(self.algorithm, (pre.adds_bos if pre else None, False))
        for end, default in zip(ENDS, defaults, strict=True):
            if self.algorithm == "bert":
                fact = facts.roles[end][0]
                facts.ends[end].append(self.fact(fact.key, True, fact.shown))
            elif (flag := self._flag(f"add_{end}_token", default)).value is not None:
                facts.ends[end].append(flag)

    def _read_steps(self) -> Steps:
        flags = _NORMALIZER_FLAGS.get(self.algorithm, {})
        normalizer = [self._flag(name, default) for name, default in flags.items()]
        if self.algorithm in ("llama", "t5"):
            name = "precompiled_charsmap"
            content = self.keys.array(name, int) if self.keys.has(name) else []
            digest = digest_of_map(bytes(byte & 0xFF for byte in content))
            normalizer.append(self.fact(PREFIX + name, digest, digest or ABSENT))
        steps: Steps = {
            "normalizer": normalizer,
            "model": [self.fact(f"{PREFIX}model", self.algorithm)],
        }
        if self.algorithm != "gpt2":
            return steps
        name = self._text(f"{PREFIX}pre")
        meaning = gguf_pre.NAMES[name]._replace(adds_bos=False) if name in gguf_pre.NAMES else name
        pre = self.fact(f"{PREFIX}pre", meaning, f'"{name}"' if name else ABSENT)
        return {**steps, "pre_tokenizer": [pre]}

    def _flag(self, name: str, default: bool | None) -> Fact[Any]:
        if self.keys.has(name):
            return self.fact(PREFIX + name, self.keys.get(name, bool))
        meaning = "" if default is None else f", which means {str(default).lower()}"
        return self.fact(PREFIX + name, default, ABSENT + meaning)

    def _id(self, role: str) -> list[Fact[int]]:
        name = f"{role}_token_id"
        return [self.fact(PREFIX + name, self.keys.get(name, int))] if self.keys.has(name) else []

    def _text(self, key: str) -> str:
        value = self.keys.metadata.get(key, b"")
        if not isinstance(value, bytes):
            raise ModelError(f"{key} is not a string")
        return value.decode(errors="replace")


def _serving(model: Model, tokenizer: Any) -> LoadedModel:
    loaded = LoadedModel(TIMED_REFERENCE, model, None)
    loaded.adapter.serve(tokenizer)
    return loaded

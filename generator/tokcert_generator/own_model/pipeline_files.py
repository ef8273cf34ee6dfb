"""The files that `tokenizers` reads: tokenizer.json, vocab.txt, and vocab.json with its merges."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from tokcert.storage.files import read_json
from tokcert.suite.loaded import Refusal
from tokcert_generator.formats.json_steps import json_steps
from tokcert_generator.formats.settings_files import CONFIG
from tokcert_generator.own_model.facts import Fact, Facts
from tokcert_generator.own_model.folder_facts import added_token
from tokcert_generator.own_model.tokenizer_file import SECTIONS, Section, Steps, TokenizerFile

_ENTRIES = ("vocab", "merges")


class PipelineFile(TokenizerFile):
    has_stages = True

    @property
    def family(self) -> str:
        return "tokenizers"

    @cached_property
    def document(self) -> dict[str, Any]:
        """As upstream writes it back, with defaults filled in and older spellings replaced."""
        document: dict[str, Any] = json.loads(self.encoder.adapter.tokenizer.to_str())
        if merges := document["model"].get("merges"):
            document["model"]["merges"] = list(map(" ".join, merges))
        return document

    @property
    def merges(self) -> Fact[Sequence[str]] | None:
        merges = self.document["model"].get("merges")
        return None if merges is None else Fact(self.paths[-1].name, self._merges_key, merges)

    _merges_key = "merges"

    @cached_property
    def steps(self) -> Steps:
        return {section: [self._step_fact(section)] for section in SECTIONS}

    def _step_fact(self, section: Section) -> Fact[Any]:
        steps = [_what_counts(step, section) for step in json_steps(self.document, section)]
        return self.fact(section, steps[::-1])


def _what_counts(step: dict[str, Any], section: Section) -> dict[str, Any]:
    """Without what changes neither ids nor text."""
    if step["type"] == "ByteLevel" and section == "decoder":
        return {"type": "ByteLevel"}
    if step["type"] == "BertNormalizer" and step["strip_accents"] is None:
        step = step | {"strip_accents": step["lowercase"]}
    if step["type"] == "BPE" and not step["unk_token"]:
        step = step | {"fuse_unk": False}
    idle = (*_ENTRIES, "trim_offsets")
    return {
        key: value for key, value in step.items() if key not in idle and value not in (None, "")
    }


class VocabularyFile(PipelineFile):
    """Its added tokens and steps are those that the settings beside it give."""

    lists_all_special_tokens = False

    @cached_property
    def facts(self) -> Facts:
        return Facts(
            [self.fact(self.tokens_key, added_token(one)) for one in self.vocabulary.added]
        )

    def _step_fact(self, section: Section) -> Fact[Any]:
        fact, options = super()._step_fact(section), self.model.options
        if section == "normalizer" and "lowercase" in options:
            file = CONFIG if self.paths[0].with_name(CONFIG).is_file() else self.name
            return Fact(file, "do_lower_case", fact.value, json.dumps(options["lowercase"]))
        return fact.showing(f"not in the file, and taken to be {fact.shown}")


class TokenizerJson(PipelineFile):
    tokens_key = "model.vocab"
    _merges_key = "model.merges"

    @cached_property
    def _as_saved(self) -> dict[str, Any]:
        """Without its entries, and with what is turned off in upstream's copy."""
        document: dict[str, Any] = read_json(self.paths[0])
        document["model"] = {k: v for k, v in document["model"].items() if k not in _ENTRIES}
        return document

    @property
    def scores(self) -> Fact[Mapping[int, float]] | None:
        return self.fact(self.tokens_key, scores) if (scores := self.vocabulary.scores) else None

    @property
    def limits(self) -> Mapping[str, Fact[Any]]:
        saved = self._as_saved
        limits = {key: self.fact(key, saved.get(key) or None) for key in ("truncation", "padding")}
        return limits | {
            "dropout": self.fact("model.dropout", saved["model"].get("dropout") or None)
        }

    @cached_property
    def facts(self) -> Facts:
        added = self.vocabulary.added
        facts = Facts([self.fact(self.kinds_key, added_token(entry)) for entry in added])
        with suppress(Refusal):  # A model with no unknown token may have no answer for the text.
            for end, ids in self.ends_added().items():
                tokens = " ".join(map(str, self.vocabulary.spell(ids))) or "nothing"
                where = "before" if end == "bos" else "after"
                facts.ends[end].append(
                    self.fact("post_processor", ids, f"adds {tokens} {where} a text")
                )
        for key in ("unk_token", "unk_id"):
            if (unknown := self.document["model"].get(key)) not in (None, ""):
                facts.roles["unk"].append(self.fact(f"model.{key}", unknown))
        return facts

    @property
    def stated_ids(self) -> Sequence[Fact[tuple[str, int]]]:
        stated = [self.fact("post_processor", pair) for pair in self._inserted()]
        padding = self.limits["padding"].value
        if isinstance(padding, dict) and {"pad_token", "pad_id"} <= padding.keys():
            stated.append(self.fact("padding.pad_id", (padding["pad_token"], padding["pad_id"])))
        return stated

    def _inserted(self) -> Iterator[tuple[str, int]]:
        for step in json_steps(self.document, "post_processor"):
            yield from (tuple(step[key]) for key in ("cls", "sep") if key in step)
            for special in step.get("special_tokens", {}).values():
                yield from zip(special["tokens"], special["ids"], strict=False)

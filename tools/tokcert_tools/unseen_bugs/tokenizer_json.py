"""Ports that read a tokenizer.json, with one bug each."""

from __future__ import annotations

import json
import pathlib
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import regex
from tokenizers import Tokenizer, normalizers, pre_tokenizers

from tokcert_generator.authorities.tokenizers_adapter import TokenizersAdapter

Json = dict[str, Any]


def steps(section: Json | None, kind: str) -> Iterator[Json]:
    """Each step of one type in a section, within Sequences too."""
    if section and section.get("type") == kind:
        yield section
    for key in ("normalizers", "pretokenizers", "processors"):
        for member in (section or {}).get(key, []):
            yield from steps(member, kind)


def settings_of(part: Any) -> Json | None:
    return None if part is None else json.loads(part.__getstate__())


def part_from(section: str, settings: Json | None) -> Any:
    """Build one section alone, so that the model's scores are not parsed again."""
    model = {"type": "WordLevel", "vocab": {}, "unk_token": ""}
    return getattr(Tokenizer.from_str(json.dumps({section: settings, "model": model})), section)


class Port(TokenizersAdapter):
    features: tuple[str, ...] = ()

    def hello(self) -> Json:
        return {
            "name": "port",
            "version": "1",
            "formats": ["tokenizer_json"],
            "features": list(self.features),
            **({"offset_unit": "scalar"} if "offsets" in self.features else {}),
        }

    def load(self, *, model: str, format: str, path: str, options: Json) -> None:
        super().load(model=model, format=format, path=path, options=options)
        self.path = path
        self.adjust()

    def adjust(self) -> None:
        """Change the tokenizer once it is loaded."""

    def read(self) -> Json:
        spec: Json = json.loads(pathlib.Path(self.path).read_bytes())
        return spec


class OwnNormalizerPort(Port):
    """Where `own` differs from the file's normalizer, its output is what is encoded."""

    own: Callable[[str], str] | None = None

    def encode(self, *, texts: list[str], **request: Any) -> Json:
        reply = super().encode(texts=texts, **request)
        if self.own is None:
            return reply
        normalizer = self.tokenizer.normalizer
        changed = {
            at: own
            for at, text in enumerate(texts)
            if not text.isascii() and (own := self.own(text)) != normalizer.normalize_str(text)
        }
        if changed:
            self.tokenizer.normalizer = normalizers.Sequence([])
            try:
                request["literal_special_tokens"] = True
                ids = super().encode(texts=list(changed.values()), **request)["ids"]
            finally:
                self.tokenizer.normalizer = normalizer
            for at, one in zip(changed, ids, strict=True):
                reply["ids"][at] = one
        return reply


class LstripTakesOneSpace(Port):
    """Seeks a token with lstrip as an optional space and its content."""

    profiles = ("json-bpe",)
    component = "added_tokens"
    labels = ("0232.lstrip",)
    features = ("added_tokens",)

    def adjust(self) -> None:
        file = self.read()
        tokens = [t for t in file.get("added_tokens", []) if t["lstrip"] and not t["single_word"]]
        either = "|".join(re.escape(token["content"]) for token in tokens) or "(?!)"
        self.space = re.compile(f" (?={either})")
        for token in tokens:
            token["lstrip"] = False
        if tokens:
            self.tokenizer = Tokenizer.from_str(json.dumps(file))

    def encode(self, *, texts: list[str], **request: Any) -> Json:
        return super().encode(texts=[self.space.sub("", text) for text in texts], **request)


class TrieStopsAtFirstToken(Port):
    """The walk through the trie of added tokens ends at the first whole token."""

    profiles = ("json-bpe-extended",)
    component = "added_tokens"
    labels = ("0232.longest",)
    features = ("added_tokens",)

    def adjust(self) -> None:
        file = self.read()
        tokens = file.get("added_tokens", [])
        known = {(token["content"], token["normalized"]) for token in tokens}
        kept = []
        for token in tokens:
            content = token["content"]
            if not any((content[:n], token["normalized"]) in known for n in range(1, len(content))):
                kept.append(token)
            elif self.tokenizer.model.token_to_id(content) is None:
                # It must still take its id, or the later ones would move.
                kept.append({**token, "content": f"\ufdd0hidden {token['id']}\ufdd1"})
        if kept != tokens:
            self.tokenizer = Tokenizer.from_str(json.dumps({**file, "added_tokens": kept}))


class AsciiDigitsOnly(Port):
    """The Digits pre-tokenizer knows 0 to 9 alone."""

    profiles = ("json-bpe",)
    component = "split"
    labels = ("0223.digits",)

    def adjust(self) -> None:
        settings = settings_of(self.tokenizer.pre_tokenizer)
        found = list(steps(settings, "Digits"))
        for step in found:
            pattern = {"Regex": "[0-9]" if step.pop("individual_digits") else "[0-9]+"}
            step.update(type="Split", pattern=pattern, behavior="Isolated", invert=False)
        if found:
            self.tokenizer.pre_tokenizer = part_from("pre_tokenizer", settings)


class OnlyMetaspaceOfTheSequence(Port):
    """Picks Metaspace out of the Sequence, and never runs the WhitespaceSplit before it."""

    profiles = ("json-unigram",)
    component = "split"
    labels = ("0223.whitespace-split", "0223.sequence", "0221.next-line-splits")

    def adjust(self) -> None:
        settings = settings_of(self.tokenizer.pre_tokenizer) or {}
        members = settings.get("pretokenizers", [])
        if [member["type"] for member in members] == ["WhitespaceSplit", "Metaspace"]:
            metaspace = part_from("pre_tokenizer", members[1])
            self.tokenizer.pre_tokenizer = pre_tokenizers.Sequence([metaspace])


class NfcQuickCheckTooNarrow(OwnNormalizerPort):
    """Takes a text with nothing in U+0300 to U+036F to be in NFC already."""

    profiles = ("json-bpe-extended",)
    component = "normalize"
    labels = ("0222.nfc",)
    marks = re.compile("[\u0300-\u036f]")

    def adjust(self) -> None:
        self.own = None
        settings = settings_of(self.tokenizer.normalizer)
        found = list(steps(settings, "NFC"))
        for step in found:
            step.update(type="Sequence", normalizers=[])
        if found:
            full, rest = self.tokenizer.normalizer, part_from("normalizer", settings)
            self.own = lambda text: (full if self.marks.search(text) else rest).normalize_str(text)


class CharsmapByCodePoint(OwnNormalizerPort):
    """Looks each code point up by itself, so no longer key of the map ever matches."""

    profiles = ("json-unigram",)
    component = "normalize"
    labels = ("0220.charsmap-by-grapheme", "0220.charsmap")

    def adjust(self) -> None:
        self.own = None
        if isinstance(self.tokenizer.normalizer, normalizers.Precompiled):
            mapped = cache(self.tokenizer.normalizer.normalize_str)
            self.own = lambda text: "".join(map(mapped, text))


class LowercaseWithFinalSigma(Port):
    """The Lowercase normalizer calls the runtime's string lowercasing."""

    profiles = ("json-bpe-extended",)
    component = "normalize"
    labels = ("0222.lowercase",)
    final = regex.compile(
        r"\u03a3(?<=\p{Cased}\p{Case_Ignorable}*\u03a3)(?!\p{Case_Ignorable}*\p{Cased})"
    )

    def adjust(self) -> None:
        self.lowercases = any(steps(settings_of(self.tokenizer.normalizer), "Lowercase"))

    def encode(self, *, texts: list[str], **request: Any) -> Json:
        if self.lowercases:
            texts = [self.final.sub("\u03c2", text) for text in texts]
        return super().encode(texts=texts, **request)


class OffsetsInCleanedText(Port):
    """Starts to track positions only after control characters are deleted."""

    profiles = ("json-wordpiece",)
    component = "offsets"
    labels = ("0236.through-normalizer",)
    features = ("offsets",)

    def adjust(self) -> None:
        found = steps(settings_of(self.tokenizer.normalizer), "BertNormalizer")
        self.cleans = any(step["clean_text"] for step in found)
        cleaner = normalizers.BertNormalizer(True, False, False, False)
        self.stays = cache(lambda character: bool(cleaner.normalize_str(character)))

    def encode(self, *, texts: list[str], **request: Any) -> Json:
        reply = super().encode(texts=texts, **request)
        if self.cleans and "offsets" in reply:
            for at, text in enumerate(texts):
                if (cleaned := "".join(filter(self.stays, text))) != text:
                    other = super().encode(texts=[cleaned], **request)
                    if other["ids"][0] == reply["ids"][at]:
                        reply["offsets"][at] = other["offsets"][0]
        return reply


class RobertaPairWithOneSeparator(Port):
    """RobertaProcessing shares BertProcessing's layout."""

    profiles = ("json-bpe",)
    component = "post_process"
    labels = ("0233.roberta",)
    features = ("special_tokens", "pairs")

    def adjust(self) -> None:
        settings = settings_of(self.tokenizer.post_processor)
        found = list(steps(settings, "RobertaProcessing"))
        for step in found:
            del step["trim_offsets"], step["add_prefix_space"]
            step["type"] = "BertProcessing"
        if found:
            self.tokenizer.post_processor = part_from("post_processor", settings)


class TruncatesByDefault(Port):
    """A null truncation section falls back on 512 tokens."""

    profiles = ("json-wordpiece",)
    component = "truncate"
    labels = ("0215.whole-text",)

    def adjust(self) -> None:
        if self.tokenizer.truncation is None:
            self.tokenizer.enable_truncation(512)


class StreamWaitsForOneToken(Port):
    """Holds a broken character back for one more token, and then writes what it has."""

    profiles = ("json-bpe",)
    component = "stream"
    labels = ("0252.whole-characters", "0252.same-text")
    features = ("stream",)

    def adjust(self) -> None:
        self.is_byte_level = any(steps(settings_of(self.tokenizer.decoder), "ByteLevel"))
        added = self.tokenizer.get_added_tokens_decoder()
        self.special = {id for id, token in added.items() if token.special}

    def stream(
        self, *, ids: list[list[int]], skip_special_tokens: bool, prompts: Any = None
    ) -> list[list[str]]:
        if not self.is_byte_level:
            return super().stream(ids=ids, skip_special_tokens=skip_special_tokens)
        return [list(self.chunks(one, skip_special_tokens)) for one in ids]

    def chunks(self, ids: list[int], skip: bool) -> Iterator[str]:
        held: list[int] = []
        for id in ids:
            if not (skip and id in self.special):
                held.append(id)
            text = self.tokenizer.decode(held, skip_special_tokens=False)
            if text.endswith("\ufffd") and len(held) < 2:
                yield ""
            else:
                held = []
                yield text
        yield self.tokenizer.decode(held, skip_special_tokens=False)


class SkipsEveryAddedToken(Port):
    """skip_special_tokens removes added tokens whatever their special flag says."""

    profiles = ("json-bpe-extended",)
    component = "decode"
    labels = ("0235.skips-special", "0243.every-id")
    features = ("decode",)

    def adjust(self) -> None:
        self.added = set(self.tokenizer.get_added_tokens_decoder())

    def decode(self, *, ids: list[list[int]], skip_special_tokens: bool) -> list[str]:
        if skip_special_tokens:
            ids = [[id for id in one if id not in self.added] for one in ids]
        return super().decode(ids=ids, skip_special_tokens=skip_special_tokens)


class RequiresModelType(Port):
    """Refuses older files, whose model has no type."""

    profiles = ("json-bpe",)
    component = "load"
    labels = ("0230.model-type-inferred",)

    def adjust(self) -> None:
        if "type" not in self.read()["model"]:
            raise ValueError("missing field `type`")

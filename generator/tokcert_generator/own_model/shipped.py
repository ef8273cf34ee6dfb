"""A model as it is shipped: every file that can encode, and all that its files state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tokcert_generator.own_model.facts import AddedToken, End, Fact, Facts, Role
from tokcert_generator.own_model.gguf_file import STOPS_BY_NAME, GgufFile
from tokcert_generator.own_model.pipeline_files import TokenizerJson, VocabularyFile
from tokcert_generator.own_model.ranked_files import RankFile, TekkenFile
from tokcert_generator.own_model.sentencepiece_file import SentencePieceFile
from tokcert_generator.own_model.source import Source
from tokcert_generator.own_model.tokenizer_file import TokenizerFile

READERS: dict[str, type[TokenizerFile]] = {
    "tokenizer_json": TokenizerJson,
    "tekken": TekkenFile,
    "tiktoken": RankFile,
    "vocab_merges": VocabularyFile,
    "vocab_txt": VocabularyFile,
    "sentencepiece": SentencePieceFile,
}
"""By format, in the order in which a loader takes them."""
_FAIRSEQ_IDS: dict[Role, int] = {"bos": 0, "pad": 1, "eos": 2}


@dataclass
class ShippedModel:
    """Each part is read when it is first needed."""

    source: Source
    tokenizers: Mapping[str, TokenizerFile]
    """By format, with the one that a loader takes first."""
    settings: Facts
    """What the files beside those state."""
    scratch: Path

    @cached_property
    def main(self) -> TokenizerFile:
        """The file that gives the ids of training."""
        first = next(iter(self.tokenizers.values()))
        return self.sentencepiece or first if isinstance(first, SentencePieceFile) else first

    @cached_property
    def sentencepiece(self) -> SentencePieceFile | None:
        """Its .model, under the ids that the model gives the pieces."""
        file = self.tokenizers.get("sentencepiece")
        if not isinstance(file, SentencePieceFile):
            return None
        first = next(iter(self.tokenizers.values()))
        if first is not file:
            return file.renumbered(first.vocabulary.tokens, self.scratch) or file
        roles = self.settings.roles
        is_fairseq = all(
            id in (one.value for one in roles[role]) for role, id in _FAIRSEQ_IDS.items()
        )
        if is_fairseq and file.vocabulary.unknown_id == 0:
            return file.renumbered(file.in_fairseq_order(), self.scratch) or file
        return file

    def most_like(self, is_sentencepiece: bool) -> TokenizerFile:
        """The file to hold a copy against. One that goes by SentencePiece's scores was made from
        the .model, which serves if its pieces have the ids of training."""
        file = self.sentencepiece if is_sentencepiece else None
        if file and all(
            self.tokens.get(id) == file.vocabulary.tokens[id] for id in file.scores.value
        ):
            return file
        return self.main

    @cached_property
    def facts(self) -> Facts:
        """The settings say which token has a role. The main file says what a text gives."""
        own = self.main.facts
        both = self.settings.then(own)
        if isinstance(self.main, TokenizerJson):
            first = own.then(self.settings)
            both.added_tokens, both.ends = first.added_tokens, first.ends
        return both

    @cached_property
    def added(self) -> Mapping[int, Fact[AddedToken]]:
        """By id. A token that several files declare is here as the first has it."""
        found: dict[int, Fact[AddedToken]] = {}
        contents, in_file = set(), self.main.vocabulary.tokens
        for fact in self.facts.added_tokens:
            id, content = fact.value.id, fact.value.content
            # A .model's unused pieces are there to be renamed by the settings.
            fits = self.main.is_sentencepiece or in_file.get(id, content) == content
            if fits and id not in found and content not in contents:
                found[id] = fact
                contents.add(content)
        return found

    @cached_property
    def tokens(self) -> Mapping[int, str]:
        return {
            **self.main.vocabulary.tokens,
            **{id: one.value.content for id, one in self.added.items()},
        }

    @cached_property
    def ids(self) -> Mapping[str, int]:
        return {token: id for id, token in self.tokens.items()}

    def id_in(self, fact: Fact[int | str]) -> int | None:
        """None if it names no token."""
        if isinstance(fact.value, str):
            return self.ids.get(fact.value)
        return fact.value if fact.value in self.tokens else None

    def id_of(self, role: Role) -> int | None:
        return next(map(self.id_in, self.facts.roles[role]), None)

    def ids_at(self, end: End, fact: Fact[bool | Sequence[int]]) -> list[int] | None:
        """What the fact says is added there. None if it asks for a token that is not named."""
        if not isinstance(fact.value, bool):
            return list(fact.value)
        id = self.id_of(end)
        return [] if not fact.value else None if id is None else [id]

    @cached_property
    def stop_ids(self) -> set[int]:
        """Empty if no file says."""
        stated = {*next((fact.value for fact in self.facts.stop_ids), ())}
        if isinstance(self.main, GgufFile):
            return stated | {self.ids[name] for name in STOPS_BY_NAME if name in self.ids}
        return stated or {id for id in [self.id_of("eos")] if id is not None}

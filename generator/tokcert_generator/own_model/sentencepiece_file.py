"""A SentencePiece .model, and the same under the ids that its model gives its pieces."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from tokcert.storage.canonical import sha256
from tokcert.storage.files import read_bytes, write_atomically
from tokcert_generator.formats.sentencepiece import proto_tools
from tokcert_generator.own_model.facts import ROLES, AddedToken, Fact, Facts
from tokcert_generator.own_model.tokenizer_file import Steps, TokenizerFile

_SPACE_FLAGS = ("add_dummy_prefix", "remove_extra_whitespaces", "escape_whitespaces")
_FAIRSEQ_FIRST = ["<s>", "<pad>", "</s>", "<unk>"]


class SentencePieceFile(TokenizerFile):
    tokens_key = kinds_key = "pieces"
    is_sentencepiece = True

    @cached_property
    def _proto(self) -> Any:
        return proto_tools().parse(read_bytes(self.folder / self.model.path))

    @cached_property
    def scores(self) -> Fact[Mapping[int, float]]:
        pieces = enumerate(self._proto.pieces)
        return self.fact("pieces", {id: one.score for id, one in pieces if one.type == one.NORMAL})

    @cached_property
    def facts(self) -> Facts:
        facts = Facts()
        for id, piece in enumerate(self._proto.pieces):
            if piece.type == piece.USER_DEFINED:
                facts.added_tokens.append(self.fact("pieces", AddedToken(id, piece.piece, None)))
        markers = self.vocabulary.spell(list(self.markers))
        for role in ROLES:
            if (token := getattr(self._proto.trainer_spec, f"{role}_piece")) in markers:
                facts.roles[role].append(self.fact(f"trainer_spec.{role}_piece", token))
        return facts

    @cached_property
    def steps(self) -> Steps:
        def setting(spec: str, name: str) -> Fact[Any]:
            value = getattr(getattr(self._proto, spec), name)
            return self.fact(
                f"{spec}.{name}", digest_of_map(value) if type(value) is bytes else value
            )

        normalizer = [
            setting("normalizer_spec", name) for name in (*_SPACE_FLAGS, "precompiled_charsmap")
        ]
        return {
            "normalizer": [*normalizer, setting("trainer_spec", "treat_whitespace_as_suffix")],
            "model": [setting("trainer_spec", name) for name in ("model_type", "byte_fallback")],
            "decoder": [normalizer[0], setting("denormalizer_spec", "precompiled_charsmap")],
        }

    def in_fairseq_order(self) -> Mapping[int, str]:
        return dict(enumerate([*_FAIRSEQ_FIRST, *list(self.vocabulary.tokens.values())[3:]]))

    def renumbered(self, tokens: Mapping[int, str], scratch: Path) -> "SentencePieceFile | None":
        """If `tokens` has every ordinary piece further on by one number, as XLM-R's class does."""
        ids, own = {token: id for id, token in tokens.items()}, self.vocabulary.tokens
        shifts = {ids.get(own[id], -1) - id for id in self.scores.value}
        if len(shifts) != 1 or min(shifts) <= 0:
            return None
        proto = proto_tools().parse(self._proto.SerializeToString())
        pieces = {piece.piece: piece for piece in self._proto.pieces}
        del proto.pieces[:]
        for id in range(len(own) + min(shifts)):
            token = tokens.get(id, f"[PAD{id}]")
            if token in pieces:
                proto.pieces.append(pieces.pop(token))
            else:
                proto.pieces.add(piece=token, type="CONTROL")
        if not any(piece.type == piece.UNKNOWN for piece in proto.pieces):
            return None
        path = f"models/{self.model.name}-renumbered/tokenizer.model"
        write_atomically(scratch / path, proto.SerializeToString(deterministic=True))
        return SentencePieceFile(self.paths, replace(self.model, path=path, beside=None), scratch)


def digest_of_map(character_map: bytes) -> str | None:
    return f"a map with the SHA-256 {sha256(character_map)[:12]}" if character_map else None

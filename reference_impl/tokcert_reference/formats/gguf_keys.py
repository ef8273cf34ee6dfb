"""The `tokenizer.ggml` keys of a GGUF, checked for their types."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

from tokcert_reference.errors import ModelError, UnsupportedError
from tokcert_reference.formats.gguf_file import Metadata, unpacked
from tokcert_reference.loading import LoadLimits
from tokcert_reference.rules import implements
from tokcert_reference.sentencepiece.vocabulary import PieceType

PREFIX = "tokenizer.ggml."
SPECIAL_TYPES = (PieceType.CONTROL, PieceType.UNKNOWN)
_TYPES = {int(kind): kind for kind in PieceType}


class Keys:
    """Named without their prefix. Without a default, a key must be there."""

    def __init__(self, metadata: Metadata, limits: LoadLimits) -> None:
        self.metadata, self.limits = metadata, limits

    def has(self, name: str) -> bool:
        return PREFIX + name in self.metadata

    @implements("0250.malformed")
    def get(self, name: str, kind: type, default: Any = None) -> Any:
        value = unpacked(self.metadata.get(PREFIX + name, default))
        if value is None:
            raise ModelError(f"it has no {PREFIX}{name}")
        if type(value) is not kind:
            raise ModelError(f"{PREFIX}{name} has the wrong type")
        return value

    def flag(self, name: str, default: bool) -> bool:
        return bool(self.get(name, bool, default))

    def choice(self, name: str, choices: Collection[str]) -> str:
        chosen = str(self.get(name, bytes).decode(errors="replace"))
        if chosen not in choices:
            raise UnsupportedError(
                f"{PREFIX}{name} is {chosen[:80]!r}, which the reference does not know"
            )
        return chosen

    def array(self, name: str, kind: type) -> list[Any]:
        items: list[Any] = self.get(name, list)
        if items and type(items[0]) is not kind:
            raise ModelError(f"the items of {PREFIX}{name} have the wrong type")
        return items

    def texts(self, name: str) -> list[str]:
        try:
            return [item.decode() for item in self.array(name, bytes)]
        except UnicodeDecodeError as error:
            raise ModelError(f"{error.object[:40]!r} in {PREFIX}{name} is not UTF-8") from None

    def per_token(self, name: str, kind: type) -> list[Any]:
        items = self.array(name, kind)
        if len(items) != len(self.tokens):
            raise ModelError(
                f"{PREFIX}{name} has {len(items):,} items for {len(self.tokens):,} ids"
            )
        return items

    @cached_property
    def tokens(self) -> list[str]:
        tokens = self.texts("tokens")
        self.limits.check_tokens(tokens)
        return tokens

    @cached_property
    def types(self) -> list[PieceType]:
        if not self.has("token_type"):
            return [PieceType.NORMAL] * len(self.tokens)
        return [_TYPES.get(one, PieceType.UNUSED) for one in self.per_token("token_type", int)]

    def id(self, name: str, default: int | None) -> int:
        id = int(self.get(name, int, default))
        if not 0 <= id < len(self.tokens):
            raise ModelError(f"{PREFIX}{name} is {id}, and no token has that id")
        return id

"""SentencePiece's precompiled character map (ADR 0014).

The blob is a 32-bit size, a double-array trie over UTF-8 of that size, and then the
replacements, each ended by NUL. The trie's values are offsets into the replacements.
"""

import struct

from tokcert_reference.cache import Cache
from tokcert_reference.errors import ModelError
from tokcert_reference.rules import implements

_IS_VALUE = 1 << 31
_LABEL = _IS_VALUE | 0xFF
_HAS_LEAF = 1 << 8
_BLOCK = 256  # units


class CharacterMap:
    @implements("0209.malformed")
    def __init__(self, blob: bytes) -> None:
        self.trie_size = int.from_bytes(blob[:4], "little")
        count = self.trie_size // 4
        if len(blob) < 4 + 4 * count:
            raise _broken("its trie is cut short")
        self.units: tuple[int, ...] = struct.unpack_from(f"<{count}I", blob, 4)
        self.replacements = blob[4 + 4 * count :]
        self.entries = Cache(self.look_up)

    def matches(self, text: str, start: int) -> list[tuple[int, str]]:
        """The end and the replacement of each key that the text has at `start`, shortest first."""
        found, end = [], start
        while end < len(text):
            end += 1
            is_path, replacement = self.entries[text[start:end]]
            if not is_path:
                break
            if replacement is not None:
                found.append((end, replacement))
        return found

    def look_up(self, key: str) -> tuple[bool, str | None]:
        """Whether any key starts so, and the replacement if this is a whole key."""
        units, data = self.units, key.encode()
        try:
            node = _offset(units[0])
            for index, byte in enumerate(data, 1):
                node ^= byte
                unit = units[node]
                if unit & _LABEL != byte or not byte:
                    return False, None
                node ^= _offset(unit)
                if unit & _HAS_LEAF and index < len(data) and data[index] & 0xC0 == 0x80:
                    raise _broken("a key ends inside a character")
            return True, self.replacement(units[node] & ~_IS_VALUE) if unit & _HAS_LEAF else None
        except IndexError:
            raise _broken("its trie points outside itself") from None

    def replacement(self, start: int) -> str:
        if start > len(self.replacements):
            raise _broken("a key points past the replacements")
        end = self.replacements.find(0, start)
        try:
            return self.replacements[start : end if end >= 0 else None].decode()
        except UnicodeDecodeError:
            raise _broken("a replacement is not UTF-8") from None

    def validate_replacements(self) -> None:
        """The check that `tokenizers` makes at load."""
        try:
            self.replacements.decode()
        except UnicodeDecodeError:
            raise _broken("a replacement is not UTF-8") from None

    def validate(self) -> None:
        """The checks that `sentencepiece` makes at load."""
        units = self.units
        if not units or self.trie_size % (4 * _BLOCK):
            raise _broken("its trie is not a whole number of 1,024-byte blocks")
        if not self.replacements.endswith(b"\0"):
            raise _broken("its replacements do not end with NUL")
        if units[0] & (_LABEL | _HAS_LEAF) or not _offset(units[0]):
            raise _broken("its trie has no root")
        for index, unit in enumerate(units):
            if unit & _IS_VALUE:
                if unit & ~_IS_VALUE >= len(self.replacements):
                    raise _broken("a key points past the replacements")
            elif (children := index ^ _offset(unit)) >= len(units):
                raise _broken("its trie points outside itself")
            elif unit & _HAS_LEAF and not units[children] & _IS_VALUE:
                raise _broken("a key has no replacement")


def _offset(unit: int) -> int:
    return (unit >> 10) << ((unit & 0x200) >> 6)


def _broken(cause: str) -> ModelError:
    return ModelError(f"the character map is broken: {cause}")

"""Made-up merges that join neighbouring characters, so that a moved boundary changes the ids."""

import string
from itertools import product
from typing import Any

from tokcert.formats.byte_level import spell_bytes
from tokcert_generator.spec.entries import declared_tokens

_ASCII = (string.ascii_lowercase, string.ascii_uppercase, string.digits, string.punctuation)
_CLASSES = [text.encode() for text in (*_ASCII, " ", "\t\v\f", "\r\n")]
_FIRST_BYTES, _LAST_BYTES = bytes(range(0xC2, 0xF5)), bytes(range(0x80, 0xC0))
_CONTRACTION_ENDS = b"stemldSTEMLD"


def with_crossing_merges(table: dict[str, Any]) -> dict[str, Any]:
    """`crossing` is true for bytes, or lists symbols that join each of the characters."""
    crossing = table.get("crossing")
    if not crossing:
        return table
    if crossing is True:
        return table | {"merges": _byte_merges()}
    characters = [token for token in declared_tokens(table | {"merges": []}) if len(token) == 1]
    pairs = [*product(crossing, characters), *product(characters, crossing)]
    return table | {"merges": list(map(list, dict.fromkeys(pairs)))}


def _byte_merges() -> list[list[str]]:
    """Where two pairs compete for an ASCII byte, the one that patterns are likelier to cut wins."""
    ascii_bytes = b"".join(_CLASSES)
    lower, upper, digits, *others = _CLASSES
    sides = [
        (_LAST_BYTES, _FIRST_BYTES + ascii_bytes),
        (ascii_bytes, _FIRST_BYTES),
        *((left, right) for left, right in product(_CLASSES, repeat=2) if left != right),
        *((alike, alike) for alike in (digits, *others)),
        (_CONTRACTION_ENDS, lower + upper),
    ]
    pairs = dict.fromkeys(pair for side in sides for pair in product(*side))
    merges = [[spell_bytes(bytes([left])), spell_bytes(bytes([right]))] for left, right in pairs]
    return merges + [[a + b, c] for a, b, c in product(string.digits, repeat=3)]

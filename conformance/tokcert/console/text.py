"""Text from a user or an adapter, made safe to show."""

from typing import Any

import regex

from tokcert.console.commands import UNSAFE_TO_SHOW

# Controls, format characters, odd spaces, marks that would sit on the wrong base, unassigned code
# points, right-to-left letters, which would reorder the line, and what few fonts have: all but
# emoji beyond the basic plane. Also what looks just like another character, as U+212B does U+00C5.
_INVISIBLE = regex.compile(
    r"[[\p{C}\p{Z}\p{M}\p{Default_Ignorable_Code_Point}\p{Bidi_Class=R}\p{Bidi_Class=AL}"
    r"\p{NFC_Quick_Check=No}\u1100-\u11ff\u2800\ufffd[[\U00010000-\U0010ffff]--\p{Emoji}]]--[ ]]",
    regex.V1,
)
_SHORT_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}
_ESCAPED_BYTE = regex.compile(r"(?<!\\)((?:\\\\)*)\\udc([89a-f][0-9a-f])")
LONGEST_TEXT = 120


def visible(text: str) -> str:
    """One line, in which every character can be seen and none has an effect."""
    return str(_INVISIBLE.sub(lambda match: _escape(match[0]), text))


class Harmless(str):
    """It has been through `harmless`, and a view shows it as it is."""


def harmless(text: str) -> Harmless:
    """For a command: marks and right-to-left letters stay, so that it can be pasted."""
    return Harmless(UNSAFE_TO_SHOW.sub(lambda match: "".join(map(_escape, match[0])), text))


def _escape(character: str) -> str:
    point = ord(character)
    return _SHORT_ESCAPES.get(
        character, f"\\u{point:04x}" if point < 0x10000 else f"\\U{point:08x}"
    )


def quoted(text: str, *, has_bytes: bool = False) -> str:
    """With `has_bytes`, U+DC80 to U+DCFF stand for bytes that are no whole character."""
    shown = visible(text[:LONGEST_TEXT].replace("\\", "\\\\").replace('"', '\\"'))
    shown = _ESCAPED_BYTE.sub(r"\1\\x\2", shown) if has_bytes else shown
    return f'"{shown}"' + (f"... ({len(text):,} characters)" if len(text) > LONGEST_TEXT else "")


def quoted_bytes(data: bytes) -> str:
    return quoted(data.decode(errors="surrogateescape"), has_bytes=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_difference(expected: Any, actual: Any) -> int:
    pairs = enumerate(zip(expected, actual, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(expected), len(actual)))

"""Editing the text of a file of known failures, and keeping all that its owner wrote."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from tokcert.console.errors import InputError
from tokcert.known.entries import Entry, KnownFailures
from tokcert.known.pins import spell_pins
from tokcert.storage.schemas import FORMAT_VERSION

_HEADER = re.compile(r"""\s*\[\[\s*["']?failure["']?\s*\]\]""")
_LEVEL = re.compile(r"""(?m)^\s*["']?level["']?\s*=.*\n""")


class Block(NamedTuple):
    """tomlkit gives the comments above a table to the one before, so entries are cut apart."""

    entry: str
    """With the comments that touch it."""
    gap: str
    """The blank lines and free-standing comments after it."""


def blank_file(level: str) -> str:
    return (
        "# Known failures, for tokcert. The reasons and comments are yours to edit.\n"
        "# `tokcert run --known-failures FILE --update-known-failures` writes the pins.\n"
        f'format_version = {FORMAT_VERSION}\nlevel = "{level}"\n'
    )


def split_entries(known: KnownFailures) -> tuple[str, list[Block]]:
    """The text before the first entry, and each entry's."""
    lines = [f"{line}\n" for line in known.text.removesuffix("\n").split("\n")]
    starts = []
    for at in (at for at, line in enumerate(lines) if _HEADER.match(line)):
        while at and _is_comment(lines[at - 1]):
            at -= 1
        starts.append(at)
    blocks = [_block(lines[start:stop]) for start, stop in pairwise([*starts, len(lines)])]
    preamble = "".join(lines[: starts[0]] if starts else lines)
    try:
        is_cut_right = "failure" not in tomlkit.parse(preamble) and all(
            len(tomlkit.parse(block.entry).unwrap()["failure"]) == 1 for block in blocks
        )
    except TOMLKitError:
        is_cut_right = False
    if not is_cut_right or len(blocks) != len(known.entries):
        raise InputError(
            f"{known.path}: cannot be updated as it is laid out. Use TOML 1.0, and start each "
            "entry, and nothing else, with a line `[[failure]]`."
        )
    return preamble, blocks


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _block(lines: list[str]) -> Block:
    end = len(lines)
    while _is_comment(lines[end - 1]) or lines[end - 1].isspace():
        end -= 1
    while end < len(lines) and _is_comment(lines[end]):
        end += 1
    return Block("".join(lines[:end]), "".join(lines[end:]))


def edit(known: KnownFailures, edited: Sequence[Entry | None], added: Sequence[Entry]) -> str:
    """`edited` has each of the file's entries as it should be, or None to remove it."""
    preamble, blocks = split_entries(known)
    if known.differences or "differences" in tomlkit.parse(preamble):
        preamble = _with_key(preamble, "differences", known.differences)
    text = _with_key(_with_key(preamble, "models", known.models), "suite", known.suite)
    for old, new, block in zip(known.entries, edited, blocks, strict=True):
        if new is None:
            text += block.gap.lstrip("\n")
        else:
            text += (block.entry if new.pins == old.pins else _pinned(block.entry, new)) + block.gap
    return "\n".join([text.rstrip("\n") + "\n", *map(_spelled, added)])


def _with_key(preamble: str, key: str, value: str | list[str] | None) -> str:
    if key not in tomlkit.parse(preamble):
        # tomlkit would put it below the comments that end the preamble.
        preamble = _LEVEL.sub(lambda line: f"{line[0]}{key} = false\n", preamble, count=1)
    document = tomlkit.parse(preamble)
    if document.get(key) != value:
        document[key] = value
    return document.as_string()


def _spelled(entry: Entry) -> str:
    head = tomlkit.dumps({"cause": entry.cause, "reason": entry.reason})
    return _pinned(f"[[failure]]\n{head}", entry)


def _pinned(text: str, entry: Entry) -> str:
    wanted = spell_pins(entry.pins, entry.case)
    document = tomlkit.parse(text)
    (table,) = document["failure"]
    if "pins" not in table:
        return f"{text}[failure.pins]\n{tomlkit.dumps(dict(sorted(wanted.items())))}"
    for key in sorted(wanted):
        if table["pins"].get(key) != wanted[key]:
            table["pins"][key] = wanted[key]
    for key in table["pins"].keys() - wanted.keys():
        del table["pins"][key]
    return document.as_string()

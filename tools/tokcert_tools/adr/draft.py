"""Starting a new ADR."""

import datetime
import re
import unicodedata
from pathlib import Path

import tomlkit

from tokcert.console.errors import InputError
from tokcert.storage.files import write_atomically
from tokcert_generator.spec.adrs import parse_adr, read_adrs, with_bundled
from tokcert_tools.adr.index import write_index

_LONGEST_SLUG = 60
_TEMPLATE = """\
+++
{front}
[[rule]]
id = "{number}.name-this-rule"
text = "What a tokenizer does, in a sentence or two that stand alone in a report."
+++

## Context

## Decision

## Options refused

## Consequences
"""


def draft_adr(folder: Path, title: str, edges: dict[str, list[str]]) -> Path:
    """Write a proposed ADR under the next number, and bring the index up to date."""
    adrs = read_adrs(folder) if folder.exists() else []
    numbers = [adr.id for adr in adrs]
    known = {adr.id for adr in with_bundled(adrs, folder)}
    for verb, targets in edges.items():
        if unknown := [target for target in targets if target not in known]:
            raise InputError(f"--{verb} {unknown[0]}: {folder} has no such ADR. Give all 4 digits.")
    if not title.strip() or not title.isprintable():
        raise InputError(f"the title {title!r} is not one line of text. Say what is decided.")
    number = f"{int(max(numbers, default=0)) + 1:04}"
    front = {"id": number, "title": title, "status": "proposed", "date": datetime.date.today()}
    front |= {verb: sorted(set(targets)) for verb, targets in edges.items() if targets}
    text = _TEMPLATE.format(front=tomlkit.dumps(front), number=number)
    path = folder / f"{number}-{_slug(title)}.md"
    adr = parse_adr(text, path)
    write_atomically(path, text)
    write_index(folder, [*adrs, adr])
    return path


def _slug(title: str) -> str:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    words = re.findall(r"[a-z0-9]+", plain.replace("'", ""))
    return "-".join(words)[:_LONGEST_SLUG].rstrip("-") or "decision"

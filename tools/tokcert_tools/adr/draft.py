"""Starting a new ADR."""

import datetime
import os
import re
import unicodedata
from pathlib import Path
from urllib.parse import quote

import tomlkit

from tokcert.console.errors import InputError
from tokcert.storage.files import write_atomically
from tokcert_generator.spec.adrs import Adr, name_parts, parse_adr, read_adrs, with_bundled
from tokcert_generator.spec.status_places import Style
from tokcert_tools.adr.index import has_index, write_index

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


_PLAIN_SECTIONS = "\n## Context\n\n## Decision\n\n## Consequences\n"
_MADR_SECTIONS = (
    "\n## Context and Problem Statement\n\n## Considered Options\n\n## Decision Outcome\n"
)

Edges = dict[str, list[str]]


def draft_adr(folder: Path, title: str, edges: Edges) -> Path:
    """Write a proposed ADR in the style of the last one, and bring any index up to date."""
    adrs = read_adrs(folder) if folder.exists() else []
    last = adrs[-1] if adrs else None
    known = {adr.id: adr for adr in (adrs if last and last.plain else with_bundled(adrs, folder))}
    edges = {verb: sorted({one.zfill(4) for one in to}) for verb, to in edges.items() if to}
    for verb, targets in edges.items():
        if unknown := [target for target in targets if target not in known]:
            raise InputError(f"--{verb} {unknown[0]}: {folder} has no such ADR. Check the number.")
    if not title.strip() or not title.isprintable():
        raise InputError(f"the title {title!r} is not one line of text. Say what is decided.")
    number, path = _next_name(folder, last, _slug(title))
    if last and last.plain:
        links = [(verb, known[target]) for verb, targets in edges.items() for target in targets]
        text = _plain_text(last.plain.style, number, title, links)
    else:
        front = {"id": number, "title": title, "status": "proposed", "date": datetime.date.today()}
        text = _TEMPLATE.format(front=tomlkit.dumps(front | edges), number=number)
    adr = parse_adr(text, path)
    if os.path.lexists(path):
        raise InputError(f"{path}: exists. Give another title.")
    write_atomically(path, text)
    if has_index(folder):
        write_index(folder, [*adrs, adr])
    return path


def _next_name(folder: Path, last: Adr | None, slug: str) -> tuple[str, Path]:
    parts = name_parts(last.path.name) if last else None
    if not (last and parts):
        return "0001", folder / f"0001-{slug}.md"
    if last.id.isdigit():
        number = str(int(last.id) + 1).zfill(len(parts["number"]))
    else:
        number = datetime.date.today().strftime("%Y-%m-%d" if "-" in parts["number"] else "%Y%m%d")
    separator = "_" if parts["slug"].startswith("_") else "-"
    return number, folder / f"{parts['prefix'] or ''}{number}{separator}{slug}.md"


def _plain_text(style: Style, number: str, title: str, links: list[tuple[str, Adr]]) -> str:
    today = datetime.date.today()
    if style is Style.SECTION:
        lines = [f"{verb.title()} [ADR {adr.id}]({quote(adr.path.name)})" for verb, adr in links]
        head = [
            f"# {number.lstrip('0')}. {title}",
            f"Date: {today}",
            "## Status",
            "Proposed",
            *lines,
        ]
        return "\n\n".join(head) + "\n" + _PLAIN_SECTIONS
    fields = {"Status": "proposed", "Date": str(today)}
    for verb, adr in links:
        fields[verb.title()] = ", ".join(filter(None, [fields.get(verb.title()), adr.id]))
    if style is Style.LINE:
        line = " · ".join(f"{key}: {value}" for key, value in fields.items())
        return f"# {number} — {title}\n\n{line}\n{_PLAIN_SECTIONS}"
    if style is Style.BULLET:
        bullets = "".join(f"* {key}: {value}\n" for key, value in fields.items())
        return f"# {title}\n\n{bullets}{_MADR_SECTIONS}"
    keys = "".join(f'{key.lower()}: "{value}"\n' for key, value in fields.items())
    return f"---\n{keys}---\n\n# {title}\n{_MADR_SECTIONS}"


def _slug(title: str) -> str:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    words = re.findall(r"[a-z0-9]+", plain.replace("'", ""))
    return "-".join(words)[:_LONGEST_SLUG].rstrip("-") or "decision"

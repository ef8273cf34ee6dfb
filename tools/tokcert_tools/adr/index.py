"""index.json: the ADRs with the reverse edges that an accepted file can never be given."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.storage.files import add_attribute, read_any_bytes, read_json, write_atomically
from tokcert.storage.schemas import FORMAT_VERSION
from tokcert_generator.spec.adrs import Adr, linked, replacements

INDEX_NAME = "index.json"

_REVERSE = {
    "amends": "amended_by",
    "supersedes": "superseded_by",
    "amended_by": "amends",
    "superseded_by": "supersedes",
}


def write_index(folder: Path, adrs: Sequence[Adr]) -> Path:
    """An ADR a line, with the commas in front, so that git can keep the lines of both branches."""
    path, entries = folder / INDEX_NAME, "\n,".join(map(json.dumps, _entries(adrs)))
    write_atomically(path, f'{{"format_version": {FORMAT_VERSION}, "adrs": [\n {entries}\n]}}\n')
    add_attribute(folder, f"{INDEX_NAME} merge=union")
    return path


def index_problems(folder: Path, adrs: Sequence[Adr]) -> list[str]:
    """A folder need not have an index, and another tool's index.json is not ours to judge."""
    path = folder / INDEX_NAME
    if not has_index(folder):
        return []
    try:
        if _merged(read_json(path)["adrs"]) == _merged(_entries(adrs)):
            return []
    except (InputError, LookupError, TypeError, AttributeError):
        pass  # Writing it again repairs a broken index too.
    return [f"{path}: is stale. Run `tokcert adr index`."]


def has_index(folder: Path) -> bool:
    path = folder / INDEX_NAME
    return path.is_file() and b"format_version" in read_any_bytes(path).replace(b"\0", b"")


def _merged(entries: list[dict[str, Any]]) -> set[str]:
    """Each fact once. After a merge, lines come in any order, and one ADR may have two."""
    return {
        json.dumps([entry["id"], key, fact])
        for entry in entries
        for key, value in entry.items()
        for fact in (
            value
            if isinstance(value, list)
            else value.items()
            if isinstance(value, dict)
            else [value]
        )
    }


def _entries(adrs: Sequence[Adr]) -> list[dict[str, Any]]:
    replaced_by = replacements(adrs)
    edges = {
        (adr.id, verb, other) for adr in adrs for verb, others in _stated(adr) for other in others
    }
    edges |= {(other, _REVERSE[verb], adr) for adr, verb, other in edges}
    by_end = defaultdict(list)
    for adr_id, verb, other in sorted(edges):
        by_end[adr_id, verb].append(other)
    return [
        {
            "id": adr.id,
            "title": adr.title,
            "status": adr.status,
            "date": adr.date.isoformat() if adr.date else None,
            "file": adr.path.name,
            **{verb: by_end[adr.id, verb] for verb in _REVERSE},
            "rules": [rule.id for rule in adr.rules],
            "replaced_by": {
                rule.id: replaced_by[rule.id] for rule in adr.rules if rule.id in replaced_by
            },
        }
        for adr in adrs
    ]


def _stated(adr: Adr) -> list[tuple[str, Sequence[str]]]:
    later = [(f"{verb}_by", linked(adr.plain, f"{verb} by")) for verb in ("amended", "superseded")]
    return [("amends", adr.amends), ("supersedes", adr.supersedes), *later]

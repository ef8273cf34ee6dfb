"""index.json: the ADRs with the reverse edges that an accepted file can never be given."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.storage.files import read_json, write_atomically
from tokcert.storage.schemas import FORMAT_VERSION
from tokcert_generator.spec.adrs import Adr, replacements

INDEX_NAME = "index.json"


def write_index(folder: Path, adrs: Sequence[Adr]) -> Path:
    path = folder / INDEX_NAME
    write_atomically(path, json.dumps(_index(adrs), indent=2) + "\n")
    return path


def index_problems(folder: Path, adrs: Sequence[Adr]) -> list[str]:
    path = folder / INDEX_NAME
    try:
        if read_json(path) == _index(adrs):
            return []
    except InputError:
        pass  # Writing it again repairs a broken index too.
    return [f"{path}: is {'stale' if path.exists() else 'missing'}. Run `tokcert adr index`."]


def _index(adrs: Sequence[Adr]) -> dict[str, Any]:
    replaced_by = replacements(adrs)
    entries = [
        {
            "id": adr.id,
            "title": adr.title,
            "status": adr.status,
            "date": adr.date.isoformat(),
            "file": adr.path.name,
            "amends": list(adr.amends),
            "supersedes": list(adr.supersedes),
            "amended_by": [other.id for other in adrs if adr.id in other.amends],
            "superseded_by": [other.id for other in adrs if adr.id in other.supersedes],
            "rules": [rule.id for rule in adr.rules],
            "replaced_by": {
                rule.id: replaced_by[rule.id] for rule in adr.rules if rule.id in replaced_by
            },
        }
        for adr in adrs
    ]
    return {"format_version": FORMAT_VERSION, "adrs": entries}

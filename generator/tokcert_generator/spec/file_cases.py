"""Reading `file_cases.toml`: the cases of the rules about a model's files."""

from pathlib import Path
from typing import Any

from tokcert.storage.files import read_toml
from tokcert.storage.schemas import validate


def read_file_cases(spec: Path) -> list[dict[str, Any]]:
    """Each with the sound `folder` that it changes. A team's spec has none."""
    path = spec / "file_cases.toml"
    if not path.exists():
        return []
    document = read_toml(path)
    validate(document, "file-cases", path)
    return [case | {"folder": document["folder"]} for case in document["case"]]

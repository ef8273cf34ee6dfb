"""What `--dir` names: a spec, or a folder of ADRs."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Folders:
    adrs: Path
    spec: Path | None


def locate(folder: Path) -> Folders:
    if folder.name == "spec" or (folder / "adr").is_dir() or _holds_spec(folder):
        return Folders(folder / "adr", folder)
    named = folder if folder.name == "adr" else Path(os.path.realpath(folder))
    in_spec = named.name == "adr" and _holds_spec(named.parent)
    return Folders(folder, named.parent if in_spec else None)


def _holds_spec(folder: Path) -> bool:
    return (folder / "cases").is_dir() or (folder / "models.toml").is_file()

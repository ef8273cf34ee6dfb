"""What `--dir` names: a spec, or a folder of ADRs."""

import os
from dataclasses import dataclass
from pathlib import Path

from tokcert.storage.files import read_text


@dataclass(frozen=True)
class Folders:
    adrs: Path
    spec: Path | None


_USUAL = (
    "spec/adr",
    "docs/adr",
    "doc/adr",
    "docs/decisions",
    "doc/architecture/decisions",
    "adr",
    "decisions",
)


def locate(folder: Path | None) -> Folders:
    """Without a folder: the one that adr-tools' .adr-dir names, or the first of the usual ones."""
    if folder is None:
        named = [read_text(Path(".adr-dir")).strip()] if Path(".adr-dir").is_file() else []
        usual = next((name for name in (*named, *_USUAL) if Path(name).is_dir()), _USUAL[0])
        folder = Path("spec" if usual == _USUAL[0] else usual)
    if folder.name == "spec" or (folder / "adr").is_dir() or _holds_spec(folder):
        return Folders(folder / "adr", folder)
    real = folder if folder.name == "adr" else Path(os.path.realpath(folder))
    in_spec = real.name == "adr" and _holds_spec(real.parent)
    return Folders(folder, real.parent if in_spec else None)


def _holds_spec(folder: Path) -> bool:
    return (folder / "cases").is_dir() or (folder / "models.toml").is_file()

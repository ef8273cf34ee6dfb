"""generated-from.json: digests of all that a folder of oracles was worked out from.

Only `generate` reads it. The manifest leaves it out, so that a change of code which moves no answer
leaves the suite's digest alone.
"""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tokcert.console.errors import InputError
from tokcert.storage.canonical import digest_of, stamp
from tokcert.storage.files import read_json

GENERATED_FROM = "generated-from.json"


@dataclass
class GeneratedFrom:
    """generated-from.schema.json describes each field."""

    code: dict[str, str] = field(default_factory=dict)
    cases: dict[str, str] = field(default_factory=dict)
    models: dict[str, str] = field(default_factory=dict)
    models_with_notes: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        return stamp("generated-from") | {"sha256": digest_of(fields)} | fields

    @classmethod
    def read(cls, folder: Path) -> "GeneratedFrom":
        """Empty if the file is missing, edited or of another format. Then nothing is reused."""
        try:
            stored = read_json(folder / GENERATED_FROM)
            found = cls(**{name: stored[name] for name in asdict(cls())})
        except (InputError, KeyError, TypeError):
            return cls()
        return found if found.to_json() == stored else cls()

    def is_borne_out_by(self, fresh: "GeneratedFrom") -> bool:
        """A part that `--reuse` took has no digest in `fresh`, and is not compared."""
        stored = asdict(self) | {"code": {part: self.code.get(part) for part in fresh.code}}
        return all(stored[name] == value for name, value in asdict(fresh).items() if value)

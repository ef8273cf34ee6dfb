"""Reading `subjects.toml`: which sections of a pipeline each bundled rule is about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert.storage.bundled import bundled
from tokcert.storage.files import read_toml
from tokcert.storage.schemas import validate
from tokcert_generator.spec.adrs import number_of


@dataclass(frozen=True)
class Subjects:
    path: Path
    general_rule: str
    sections: Mapping[str, Sequence[str]]

    def sections_of(self, rule: str) -> Sequence[str]:
        for name in (rule, number_of(rule)):
            if name in self.sections:
                return self.sections[name]
        raise InputError(f"{self.path}: does not say what {rule} is about. Add it, or its ADR.")


@cache
def read_subjects() -> Subjects:
    path = bundled("spec") / "subjects.toml"
    document = read_toml(path)
    validate(document, "subjects", path)
    return Subjects(path, document["general_rule"], document["sections"])

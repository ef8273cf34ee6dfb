"""The oracles that an earlier `generate` wrote, and which parts of them still hold."""

import json
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from tokcert.console.errors import InputError
from tokcert.storage.canonical import sha256
from tokcert.storage.files import inside, read_any_bytes
from tokcert.suite.groups import Group
from tokcert.suite.suite import UNICODE
from tokcert_generator.recording.generated_from import GeneratedFrom


class EarlierOracles:
    def __init__(self, folder: Path | None, now: GeneratedFrom) -> None:
        """Without a folder, nothing holds."""
        self._folder, self._now = folder, now
        self.then = GeneratedFrom.read(folder) if folder else GeneratedFrom()

    def has_same_code(self, part: str) -> bool:
        return self.then.code.get(part) == self._now.code[part]

    def has_same_model(self, key: str) -> bool:
        return self.then.models.get(key) == self._now.models[key]

    def has_same_case(self, case: str) -> bool:
        return case in self._now.cases and self.then.cases.get(case) == self._now.cases[case]

    def groups(self, key: str) -> dict[str, list[Group]]:
        """By case, in their stored order. Empty if the model has changed."""
        return self._groups.get(key, {}) if self.has_same_model(key) else {}

    def sweep_file(self, group: Group) -> bytes | None:
        """The answers for this context on this model, whichever case asked for them."""
        for groups in self.groups(group.model).values():
            for stored in groups:
                if stored.is_sweep and stored.context == group.context:
                    return self.content(stored.answers)
        return None

    def content(self, name: str) -> bytes | None:
        """The file, if it is still as `generate` wrote it."""
        if self._folder is None or name not in self.then.files:
            return None
        try:
            content = read_any_bytes(inside(self._folder, name)).replace(b"\r\n", b"\n")
        except InputError:
            return None
        return content if sha256(content) == self.then.files[name] else None

    @cached_property
    def _groups(self) -> dict[str, dict[str, list[Group]]]:
        found: dict[str, dict[str, list[Group]]] = defaultdict(lambda: defaultdict(list))
        for name in self.then.files:
            is_oracle = "/" not in name and name != UNICODE
            if is_oracle and (content := self.content(name)):
                for group in _read_groups(content):
                    found[group.model][group.case].append(group)
        return {key: dict(by_case) for key, by_case in found.items()}


def _read_groups(content: bytes) -> list[Group]:
    try:
        return [Group.from_json(stored) for stored in json.loads(content)["groups"]]
    except (InputError, LookupError, TypeError, ValueError):
        # Other code wrote it, with an operation or a key that this code does not have.
        return []

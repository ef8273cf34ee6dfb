"""One model file, with the options that it is loaded with."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tokcert.protocol.paths import spelled
from tokcert.storage.files import inside


@dataclass(frozen=True)
class Model:
    name: str
    format: str
    path: str
    """Relative to the oracles' folder, as is `options["merges_path"]`."""
    options: dict[str, Any] = field(default_factory=dict)
    profile: str = ""
    oracle: str = ""
    components: list[str] = field(default_factory=list)
    """The steps of its pipeline, by their tokenizer.json names."""
    defect_of: str | None = None
    """The key of the sound model. This one must be refused."""
    may_refuse: str | None = None
    """The permitted variant under which this one may be refused."""

    @property
    def key(self) -> str:
        return f"{self.name}@{self.format}"

    @property
    def is_stock(self) -> bool:
        return is_stock_profile(self.profile)

    @property
    def files(self) -> list[str]:
        return [self.path, *filter(None, [self.options.get("merges_path")])]

    def load_request(self, folder: Path, *, added_tokens: bool = True) -> dict[str, Any]:
        options = dict(self.options)
        if "merges_path" in options:
            options["merges_path"] = spelled(inside(folder, options["merges_path"]))
        if "added_tokens" in options and not added_tokens:
            options["added_tokens"] = []
        path = spelled(inside(folder, self.path))
        request = {"model": self.name, "format": self.format, "path": path, "options": options}
        return {"op": "load", **request}

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}


def is_stock_profile(profile: str) -> bool:
    return profile == family_of(profile)


def family_of(profile: str) -> str:
    """`bert` for `bert`, `bert-options` and `bert-robustness`."""
    return profile.removesuffix("-options").removesuffix("-robustness")

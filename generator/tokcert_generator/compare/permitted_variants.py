"""The answers that a rule permits by name, at either level, worked out on demand."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from tokcert.suite.model import Model
from tokcert_generator.authorities.loaded import Refusal, load_upstream


class PermittedVariants:
    def __init__(self, models: Mapping[str, Model], folder: Path) -> None:
        """`models` has, for each variant, the model on which upstream gives its answers."""
        self._upstream = {name: load_upstream(model, folder) for name, model in models.items()}
        self._seen: set[str] = set()

    def permit(self, text: str, ids: list[int]) -> bool:
        for name, upstream in self._upstream.items():
            with suppress(Refusal):
                if upstream.ids([text]) == [ids]:
                    self._seen.add(name)
                    return True
        return False

    def notes(self, key: str) -> Iterable[str]:
        return (
            f"Some answers on {key} passed by the permitted variant {name}."
            for name in sorted(self._seen)
        )

"""A record: one input, with the answers that an oracle holds for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tokcert.protocol.operations import Answer, Operation, stages
from tokcert.storage.canonical import restore_text, store_text


class Alternative(NamedTuple):
    """Another answer than upstream's that passes."""

    name: str
    """The rule or the variant that allows it."""
    answer: Answer


@dataclass(slots=True)
class Record:
    text: str = ""
    pair: str | None = None
    ids: list[int] | None = None
    """The input, in place of `text`, of an operation that takes ids."""
    prompt: list[int] | None = None
    """The ids that a stream continues."""
    answer: Answer = field(default_factory=dict)
    """Upstream's. Empty where the model must be refused."""
    in_pair: list[bool] | None = None
    """For each token, whether its offsets are in `pair`."""
    needs: Sequence[str] = ()
    """The features that an adapter must declare to be sent this input."""
    is_huge: bool = False
    stages: Answer = field(default_factory=dict)
    """What upstream's earlier stages give. It is never judged."""
    variants: Sequence[Alternative] = ()
    """These pass at any level."""
    core: Sequence[Alternative] = ()

    @property
    def input(self) -> str | list[int]:
        return self.text if self.ids is None else self.ids

    @property
    def second_input(self) -> str | list[int] | None:
        return self.pair if self.ids is None else self.prompt

    @property
    def token_ids(self) -> list[int]:
        """The ids that it is about, whether they go in or come out."""
        return list(self.answer.get("ids", ())) if self.ids is None else self.ids

    @classmethod
    def from_json(
        cls, stored: dict[str, Any], operation: Operation, outputs: Sequence[str]
    ) -> "Record":
        takes_ids = operation.input_key == "ids"
        stage_names = (stage.output.name for stage in stages())
        return cls(
            text="" if takes_ids else restore_text(stored["text"]),
            pair=stored.get("pair"),
            ids=stored["ids"] if takes_ids else None,
            prompt=stored.get("prompt"),
            answer={name: stored[name] for name in outputs},
            in_pair=stored.get("in_pair"),
            needs=stored.get("needs", ()),
            is_huge=stored.get("robustness", False),
            stages={name: stored[name] for name in stage_names if name in stored},
            variants=tuple(map(_read_alternative, stored.get("variants", ()))),
            core=tuple(map(_read_alternative, stored.get("core", ()))),
        )

    def to_json(self) -> dict[str, Any]:
        stored = {
            "text": store_text(self.text) if self.ids is None else None,
            "pair": self.pair,
            "prompt": self.prompt,
            "ids": self.ids,
            **self.answer,
            "in_pair": self.in_pair,
            "needs": list(self.needs) or None,
            "robustness": self.is_huge or None,
            **self.stages,
            "variants": [{"name": name, **answer} for name, answer in self.variants] or None,
            "core": [{"name": name, **answer} for name, answer in self.core] or None,
        }
        return {key: value for key, value in stored.items() if value is not None}


def _read_alternative(stored: dict[str, Any]) -> Alternative:
    return Alternative(stored["name"], {key: stored[key] for key in stored if key != "name"})

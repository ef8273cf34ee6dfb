"""The original's oracles, as they are put to a copy."""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from tokcert.protocol.operations import Message
from tokcert.suite.groups import Group
from tokcert.suite.model import Model
from tokcert.suite.suite import Suite
from tokcert_generator.converted.copy import Copy


class ConvertedSuite(Suite):
    """It has one model."""

    def __init__(self, folder: Path, copy: Copy) -> None:
        super().__init__(folder)
        self.copy, self.may_decline_texts = copy, copy.server is not None

    def groups(self, model: Model) -> list[Group]:
        return self._carried_over

    def format_sent(self, model: Model) -> str:
        return self.copy.format

    def load_request(self, model: Model, features: Collection[str]) -> Message:
        return self.copy.load_request(features)

    @cached_property
    def _carried_over(self) -> list[Group]:
        groups = super().groups(self.models[self.copy.original.key])
        carried = (self.copy.conversion.carried_over(group, self.inputs) for group in groups)
        return [group for group in carried if group]

"""The adapter beside upstream itself, which `compare` has at hand."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tokcert.diagnosis.questions import Observation, Question
from tokcert.diagnosis.side_by_side import SideBySide
from tokcert.protocol.operations import Answer
from tokcert_generator.compare.upstream import Upstream


@dataclass
class BesideUpstream(SideBySide):
    upstream: Upstream = field(kw_only=True)

    def expected_answers(self, questions: Sequence[Question]) -> list[Answer | None]:
        if any(one != Question(one.input) for one in questions):
            return super().expected_answers(questions)
        features = set(self.implementation.features)
        records = self.upstream.records([one.input for one in questions])
        return [one.answer if one and features.issuperset(one.needs) else None for one in records]

    def observe_all(self, questions: Sequence[Question]) -> list[Observation]:
        return [
            replace(seen, expected=seen.actual) if self._is_variant(seen) else seen
            for seen in super().observe_all(questions)
        ]

    def _is_variant(self, seen: Observation) -> bool:
        is_other = seen.wrong_output == "ids"
        return is_other and bool(self.upstream.variant_giving(seen.question.input, seen.values[1]))

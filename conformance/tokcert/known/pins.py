"""A pin: the digest of the wrong answers in one scope."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tokcert.judging.plan import Batch, Slot
from tokcert.judging.results import Difference
from tokcert.storage.canonical import sha256, store_text
from tokcert.suite.suite import Suite

FULL, ROBUSTNESS = "full", "robustness"
_PART = re.compile(rf"(?s)(.*?)(?: \(({FULL}|{ROBUSTNESS})\))?")
_DIGEST_LENGTH = 12


class Scope(NamedTuple):
    """Checks that no option can run only some of, so that any run sees all of a pin or none."""

    case: str
    model: str
    part: str
    """`full` for a sweep beyond its edges, `robustness` for the longest inputs, or empty."""

    def key(self, *, with_case: bool) -> str:
        key = f"{self.model} ({self.part})" if self.part else self.model
        return f"{self.case} on {key}" if with_case else key


def read_scope(key: str, case: str | None) -> Scope:
    if case is None:
        case, _, key = key.partition(" on ")
    match = _PART.fullmatch(key)
    assert match
    return Scope(case, match[1], match[2] or "")


def scope_of(batch: Batch, suite: Suite) -> Scope:
    scope = scope_of_slot(batch.slot, suite)
    return scope if batch.edges_within is None else scope._replace(part=FULL)


def scope_of_slot(slot: Slot, suite: Suite) -> Scope:
    is_apart = slot.profile != suite.models[slot.model].profile
    return Scope(slot.case, slot.model, ROBUSTNESS if is_apart else "")


class Pin(NamedTuple):
    checks: int
    """Only for people. A model that does not load fails more checks as the suite grows."""
    digest: str

    def __str__(self) -> str:
        return f"{self.checks}:{self.digest}"


def read_pin(spelled: str) -> Pin:
    checks, digest = spelled.strip().split(":")
    return Pin(int(checks), digest)


def pin_of(failures: Sequence[Difference]) -> Pin:
    """Made of inputs, not of their positions, so that it outlives a suite that gains some."""
    lines = sorted(set(map(_identity, failures)))
    return Pin(count_checks(failures), sha256("\n".join(lines))[:_DIGEST_LENGTH])


def count_checks(failures: Iterable[Difference]) -> int:
    return sum(failure.count for failure in failures)


def _identity(failure: Difference) -> str:
    group = failure.batch.group
    answer = failure.error.kind if failure.error else failure.fingerprint
    if failure.aspect == "load":
        return f"load {answer}"
    if failure.is_swept:
        return f"{json.dumps(group.context)} {failure.index} {failure.count} {answer}"
    record = failure.record
    given = [store_text(record.text), record.pair] if record.ids is None else record.ids
    flags = [group.add_special_tokens, group.skip_special_tokens]
    return json.dumps([given, flags, failure.batch.aspect, failure.aspect, answer])

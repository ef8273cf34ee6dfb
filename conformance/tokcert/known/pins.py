"""A pin: the digest of the wrong answers in one scope, and how a file spells it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from tokcert.console.errors import InputError
from tokcert.judging.results import Difference
from tokcert.known.scopes import FULL, ROBUSTNESS, Loading, OnModel, OnProfile, Scope
from tokcert.protocol.operations import ADD_SPECIAL, SKIP_SPECIAL
from tokcert.storage.canonical import sha256, store_text

_DIGEST_LENGTH = 12
_PIN = rf"([0-9]{{1,12}}):([0-9a-f]{{{_DIGEST_LENGTH}}})"
_ON_PROFILE = re.compile(rf"(\S+)\s+(?:\(({FULL})\)\s+)?{_PIN}")
_MODEL_AND_PART = re.compile(rf"(?s)(.*?)(?: \(({FULL}|{ROBUSTNESS})\))?")


class Pin(NamedTuple):
    checks: int
    """Only for people."""
    digest: str
    """For a model that does not load, the kind of error."""

    def __str__(self) -> str:
        return f"{self.checks}:{self.digest}"


def pin_of(scope: Scope, failures: Sequence[Difference]) -> Pin:
    """Made of inputs, not of their positions, so that it outlives a suite that gains some."""
    if isinstance(scope, Loading):
        return Pin(0, " ".join(sorted({one.error.kind for one in failures if one.error})))
    if isinstance(scope, OnProfile):
        lines = {f"{one.batch.slot.model} {_identity(one)}" for one in failures}
    else:
        lines = set(map(_identity, failures))
    return Pin(count_checks(failures), sha256("\n".join(sorted(lines)))[:_DIGEST_LENGTH])


def spell_pins(pins: Mapping[Scope, Pin], case: str | None) -> dict[str, str]:
    """An entry's table of pins. `case` is the entry's own, which its keys leave out."""
    table = defaultdict(list)
    for scope, pin in sorted(pins.items()):
        if isinstance(scope, Loading):
            table[scope.model].append(pin.digest)
        elif isinstance(scope, OnProfile):
            table[scope.case].append(f"{scope.where} {pin}")
        else:
            table[scope.where if case else str(scope)].append(str(pin))
    return {key: ", ".join(parts) for key, parts in table.items()}


def read_wide_pins(table: Mapping[str, str], place: str) -> dict[Scope, Pin]:
    """Those of an entry with `cause`."""
    pins: dict[Scope, Pin] = {}
    for key, spelled in table.items():
        if re.fullmatch("[a-z ]+", spelled):
            pins[Loading(key)] = Pin(0, spelled.strip())
            continue
        for part in spelled.split(","):
            match = _ON_PROFILE.fullmatch(part.strip())
            if not match or OnProfile(key, match[1], match[2] or "") in pins:
                raise _not_a_pin(place, key, spelled)
            pins[OnProfile(key, match[1], match[2] or "")] = Pin(int(match[3]), match[4])
    return pins


def read_narrow_pins(table: Mapping[str, str], case: str | None, place: str) -> dict[Scope, Pin]:
    """Those of an entry with `case` or `code_points`."""
    pins: dict[Scope, Pin] = {}
    for key, spelled in table.items():
        own_case, _, where = (case, "", key) if case else key.partition(" on ")
        model, pin = _MODEL_AND_PART.fullmatch(where), re.fullmatch(_PIN, spelled.strip())
        if not (model and pin):
            raise _not_a_pin(place, key, spelled)
        pins[OnModel(own_case, model[1], model[2] or "")] = Pin(int(pin[1]), pin[2])
    return pins


def _not_a_pin(place: str, key: str, spelled: str) -> InputError:
    return InputError(
        f"{place}.pins.{key}: {spelled[:60]!r} is not a pin as tokcert writes it. Remove the line, "
        "and run with --update-known-failures."
    )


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
    given = (
        [store_text(record.text), record.pair] if isinstance(record.input, str) else record.input
    )
    flags = [one.name in group.parameters for one in (ADD_SPECIAL, SKIP_SPECIAL)]
    return json.dumps([given, flags, failure.batch.aspect, failure.aspect, answer])

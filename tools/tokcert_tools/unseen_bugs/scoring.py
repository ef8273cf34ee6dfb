"""Holding a report's findings against what is known of a bug."""

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any

from tokcert.protocol import host
from tokcert.protocol.operations import operation_giving, output_named
from tokcert.suite.groups import Group
from tokcert.suite.records import Record
from tokcert.suite.suite import Suite

Finding = Mapping[str, Any]


class Outcome(Enum):
    NOT_CAUGHT = "not caught"
    RIGHT = "right"
    WRONG = "wrong rule"
    SUSPECTED = "no rule, a right suspect"
    NO_RULE = "no rule, no right suspect"


def outcome(labels: Sequence[str], finding: Finding | None) -> Outcome:
    if finding is None:
        return Outcome.NOT_CAUGHT
    if finding["rules"]:
        return Outcome.RIGHT if finding["rules"][0] in labels else Outcome.WRONG
    return Outcome.SUSPECTED if set(labels) & set(finding["suspects"]) else Outcome.NO_RULE


def own_findings(port: Any, findings: Sequence[Finding]) -> list[Finding | None]:
    """For each bug of a port, the first finding whose example that bug alone gets wrong."""
    owned: dict[Any, Finding] = {}
    parts, features = port.parts, port().hello()["features"]
    adapters, suite = {part: part() for part in parts}, Suite()
    for finding in findings:
        if finding["component"] in ("state", "load"):
            owners = [part for part in parts if part.component == finding["component"]]
        else:
            owners = [
                part
                for part in parts
                if _fails(adapters[part], finding["example"], suite, features)
            ]
        if len(owners) == 1:
            owned.setdefault(owners[0], finding)
    return [owned.get(part) for part in parts]


def _fails(adapter: Any, example: Mapping[str, Any], suite: Suite, features: list[str]) -> bool:
    model = suite.models[f"{example['model']}@{example['format']}"]
    output, operation = output_named(example["aspect"]), operation_giving(example["aspect"])
    record = Record.from_json(dict(example), operation, ())
    want = [] if output is operation.output else [output.name]
    request = Group("", "", operation.name, parameters=dict(example)).request([record], want)
    host.answer(adapter, suite.load_request(model, features))
    answers = host.answer(adapter, request).get(output.reply_key)
    return not (answers and output.agrees(example["expected"], answers[0]))

"""An input with its two answers, as a report holds it."""

from collections.abc import Callable
from typing import Any

from tokcert.formats.vocabulary import Vocabulary
from tokcert.judging.results import Difference
from tokcert.protocol.replies import AdapterError
from tokcert.reports.types import Example
from tokcert.suite.model import Model
from tokcert.suite.records import Record
from tokcert.suite.suite import Suite


def build_example(
    model: Model,
    vocabulary: Callable[[], Vocabulary],
    record: Record,
    *,
    aspect: str,
    expected: Any,
    actual: Any,
    error: AdapterError | None,
) -> Example:
    example = Example(
        model=model.name,
        format=model.format,
        aspect=aspect,
        text=record.text,
        pair=record.pair,
        add_special_tokens=False,
        expected=expected,
        actual=actual,
        trouble=str(error) if error else None,
    )
    if model.defect_of or aspect == "load":
        return example
    spell = vocabulary().spell
    if aspect == "ids":
        example["expected_tokens"] = spell(expected)
        example["actual_tokens"] = None if actual is None else spell(actual)
    else:
        example["ids"], example["tokens"] = record.token_ids, spell(record.token_ids)
    return example


def example_of(difference: Difference, suite: Suite) -> Example:
    group = difference.batch.group
    model = suite.models[group.model]
    example = build_example(
        model,
        lambda: suite.vocabulary(model),
        difference.record,
        aspect=difference.aspect,
        expected=difference.expected,
        actual=difference.actual,
        error=difference.error,
    )
    example["case"], example["text"] = group.case, difference.text
    example["add_special_tokens"] = group.add_special_tokens
    if group.literal_special_tokens:
        example["literal_special_tokens"] = True
    if group.skip_special_tokens:
        example["skip_special_tokens"] = True
    if difference.record.prompt is not None:
        example["prompt"] = difference.record.prompt
    return example

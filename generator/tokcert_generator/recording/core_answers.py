"""What `core` accepts beside upstream's answer, as the reference gives it under each reading."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from tokcert.protocol.operations import ENCODE
from tokcert.suite import sweeps
from tokcert.suite.groups import Group, Kind
from tokcert.suite.loaded import LoadedModel
from tokcert.suite.model import Model
from tokcert.suite.records import Alternative
from tokcert.swapping.readings import RIVALS, readings
from tokcert.swapping.reloading import Reloader
from tokcert.swapping.steps import swapped
from tokcert_generator.authorities.answers import answer_to
from tokcert_reference.unicode import ranges

_SAMPLE_SIZE = 64
_LONG_TEXT = 10_000

_Ids = dict[int, list[int]]
"""Answers by code point."""


def add_core_answers(
    groups: Sequence[Group], model: Model, folder: Path, bulk_cases: Collection[str] = ()
) -> None:
    """Raises Refusal if the reference does not reproduce the model."""
    inputs = [
        (group, record)
        for group in groups
        for record in group.inputs
        if group.kind is Kind.ANSWERS and group.operation is ENCODE and group.source == "upstream"
    ]
    holders: dict[tuple[int, bool], list[int]] = defaultdict(list)
    for at, (group, record) in enumerate(inputs):
        is_bulk = group.case in bulk_cases
        for character in set(record.text + (record.pair or "")):
            holders[ord(character), is_bulk].append(at)
    reloader = Reloader(model, folder)
    plain = reloader.load({})
    # For speed: a long bulk text repeats itself, so a reading is tried on a short form first.
    short = {
        at: (abridged := _abridged(record.text), plain.ids([abridged]))
        for at, (group, record) in enumerate(inputs)
        if group.case in bulk_cases and len(record.text) > _LONG_TEXT
    }
    for reading in readings(model, reloader):
        affects = reading.affects, reading.affects if reading.in_bulk is None else reading.in_bulk
        affected = (key for key in holders if ranges.contains(affects[key[1]], key[0]))
        places = sorted({at for key in affected for at in holders[key]})
        with swapped(reading.swaps):
            reference = reloader.load(reading.swaps) if places else plain
            unchanged = {
                at for at in short.keys() & places if reference.ids([short[at][0]]) == short[at][1]
            }
            concerned = [inputs[at] for at in places if at not in unchanged]
            answers = [answer_to(record, group, reference) for group, record in concerned]
        for (group, record), answer in zip(concerned, answers, strict=True):
            is_new = answer not in (record.answer, *(known.answer for known in record.core))
            # Where the reference itself differs from upstream, its answers are not accepted.
            if is_new and answer_to(record, group, plain) == record.answer:
                record.core = [*record.core, Alternative(reading.rule, answer)]


def _abridged(text: str) -> str:
    """Each word once, and only the ends of a long one."""
    words = dict.fromkeys(text.split(" "))
    return " ".join(word if len(word) < 200 else word[:100] + word[-100:] for word in words)


def core_layers(
    context: str, runs: list[sweeps.Run], model: Model, folder: Path, only: Sequence[int] | None
) -> list[dict[str, Any]]:
    """A sweep's accepted answers. A code point with several has each in another layer."""
    expected, reloader = sweeps.Runs(runs), Reloader(model, folder)
    layers: list[tuple[str, _Ids]] = []
    # The readings of future categories all ask about the same code points.
    for affects, alike in groupby(readings(model, reloader), key=lambda one: one.affects):
        # Rivalry takes two pieces, not one code point.
        wanted = [reading for reading in alike if reading.rule != RIVALS]
        upstream = expected.among(_code_points(affects, only)) if wanted else {}
        sample = dict(islice(upstream.items(), 0, None, max(1, len(upstream) // _SAMPLE_SIZE)))
        for reading in wanted:
            with swapped(reading.swaps):
                reference = reloader.load(reading.swaps)
                # Most future categories answer as an earlier one did, which a sample shows.
                if reading.is_future and not _new_answers(reference, context, sample, layers):
                    continue
                new = _new_answers(reference, context, upstream, layers)
            _spread_over_layers(new, reading.rule, layers)
    return [{"name": name, "runs": sweeps.to_runs(sorted(layer.items()))} for name, layer in layers]


def _code_points(affects: ranges.Ranges, only: Sequence[int] | None) -> list[int]:
    if only is None:
        return [point for point in ranges.code_points(affects) if point not in sweeps.SURROGATES]
    return [point for point in only if ranges.contains(affects, point)]


def _new_answers(
    reference: LoadedModel, context: str, upstream: _Ids, layers: list[tuple[str, _Ids]]
) -> _Ids:
    """The reference's answers for the code points of `upstream`, where nothing has them yet."""
    new = dict(zip(upstream, reference.ids(sweeps.fill(context, upstream)), strict=True))
    for known in (upstream, *(layer for _, layer in layers)):
        new = {point: ids for point, ids in new.items() if known.get(point) != ids}
    return new


def _spread_over_layers(answers: _Ids, rule: str, layers: list[tuple[str, _Ids]]) -> None:
    """Each answer goes in the rule's first layer that has none for its code point."""
    for name, layer in layers:
        if name == rule:
            left = {point: ids for point, ids in answers.items() if point in layer}
            layer |= {point: ids for point, ids in answers.items() if point not in left}
            answers = left
    if answers:
        layers.append((rule, answers))

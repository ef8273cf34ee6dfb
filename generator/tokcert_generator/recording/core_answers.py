"""What `core` accepts beside upstream's answer, as the reference gives it under each reading."""

from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

from tokcert.protocol.operations import ENCODE
from tokcert.suite import sweeps
from tokcert.suite.groups import Group, Kind
from tokcert.suite.model import Model
from tokcert.suite.records import Alternative
from tokcert_generator.authorities.answers import answer_to
from tokcert_generator.authorities.loaded import LoadedModel
from tokcert_generator.swapping.readings import RIVALS, Reading, readings
from tokcert_generator.swapping.reloading import Reloader
from tokcert_generator.swapping.steps import swapped
from tokcert_reference.unicode import ranges

_PROBES = 64


def add_core_answers(groups: Sequence[Group], model: Model, folder: Path) -> None:
    """Raises Refusal if the reference does not reproduce the model."""
    inputs = [
        (group, record)
        for group in groups
        for record in group.inputs
        if group.kind is Kind.ANSWERS and group.operation is ENCODE and group.source == "upstream"
    ]
    spellings = [set(record.text + (record.pair or "")) for _, record in inputs]
    alphabet = set[str]().union(*spellings)
    reloader = Reloader(model, folder)
    plain = reloader.load({})
    for reading in readings(model):
        affected = {one for one in alphabet if ranges.contains(reading.affects, ord(one))}
        concerned = list(compress(inputs, map(affected.intersection, spellings)))
        with swapped(reading.swaps):
            reference = reloader.load(reading.swaps) if concerned else plain
            answers = [answer_to(record, group, reference) for group, record in concerned]
        for (group, record), answer in zip(concerned, answers, strict=True):
            is_new = answer not in (record.answer, *(known.answer for known in record.core))
            # Where the reference itself parts from upstream, its word counts for nothing.
            if is_new and answer_to(record, group, plain) == record.answer:
                record.core = [*record.core, Alternative(reading.rule, answer)]


def core_layers(
    context: str, runs: list[sweeps.Run], model: Model, folder: Path, only: Sequence[int] | None
) -> list[dict[str, Any]]:
    """A sweep's accepted answers. A code point with several has each in another layer."""
    expected, reloader = sweeps.Runs(runs), Reloader(model, folder)
    layers: list[tuple[str, dict[int, list[int]]]] = []
    for reading in readings(model):
        if reading.rule == RIVALS:
            # Rivalry takes two pieces, not one code point.
            continue
        if only is None:
            points = [p for p in ranges.code_points(reading.affects) if p not in sweeps.SURROGATES]
        else:
            points = [point for point in only if ranges.contains(reading.affects, point)]
        with swapped(reading.swaps):
            reference = reloader.load(reading.swaps)
            # Most future categories answer as an earlier one did, which a sample shows.
            probes = points[:: max(1, len(points) // _PROBES)] if reading.is_future else points
            new = list(_new_answers(reference, context, probes, expected, layers))
            if new and reading.is_future:
                new = list(_new_answers(reference, context, points, expected, layers))
        _spread_over_layers(new, reading, layers)
    return [{"name": name, "runs": sweeps.to_runs(sorted(layer.items()))} for name, layer in layers]


def _new_answers(
    reference: LoadedModel,
    context: str,
    points: list[int],
    expected: sweeps.Runs,
    layers: list[tuple[str, dict[int, list[int]]]],
) -> Iterator[tuple[int, list[int]]]:
    right = expected.among(points)
    for point, ids in zip(points, reference.ids(sweeps.fill(context, points)), strict=True):
        if ids != right[point] and all(layer.get(point) != ids for _, layer in layers):
            yield point, ids


def _spread_over_layers(
    answers: list[tuple[int, list[int]]],
    reading: Reading,
    layers: list[tuple[str, dict[int, list[int]]]],
) -> None:
    for point, ids in answers:
        free = (layer for name, layer in layers if name == reading.rule and point not in layer)
        if (layer := next(free, None)) is None:
            layer = {}
            layers.append((reading.rule, layer))
        layer[point] = ids

"""Putting the shrunk examples to the reference under each catalogued fault."""

import gc
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from tokcert.diagnosis.cause import Component
from tokcert.diagnosis.components import components_of
from tokcert.diagnosis.examining import Clue, Signature
from tokcert.diagnosis.locating import LONG
from tokcert.diagnosis.questions import Observation
from tokcert.diagnosis.side_by_side import SideBySide
from tokcert.faults.fault import Fault
from tokcert.suite.loaded import LoadedModel, Refusal
from tokcert.swapping.footprint import Footprint
from tokcert.swapping.steps import swapped

_QUICK_TO_PARSE = 100_000
_LONGEST_REPLAYED = 20_000
_EXAMPLES_REPLAYED = 12


@dataclass
class Replays:
    """What the faults make of the examples that share a signature."""

    examples: list[Observation]
    components: tuple[Component, ...]
    footprint: Footprint
    """What the reference runs for the first."""
    tried: list[Fault] = field(default_factory=list)
    disturbing: list[Fault] = field(default_factory=list)
    """They change the answer to every example."""
    alike: list[Fault] = field(default_factory=list)
    """They give the adapter's very answer to every example."""
    confirmed: dict[str, int] = field(default_factory=dict)
    """By id, those of them that also fit the other inputs, with how many they explain."""


def may_be_about(rule: str, components: Sequence[Component]) -> bool:
    """A file that is misread can go wrong in any component."""
    own = components_of(rule)
    if "state" in own:
        return False
    return not (own and components) or "load" in own or not own.isdisjoint(components)


def replay(
    groups: Mapping[Signature, Sequence[Clue]],
    side: SideBySide,
    faults: Iterable[Fault],
    others: Sequence[Observation],
    is_likely: Callable[[Fault], bool],
) -> dict[Signature, Replays]:
    """A fault that has a large file parsed again is tried only if it is likely."""
    replays = {signature: _prepared(clues, side) for signature, clues in groups.items()}
    reloader = side.reference.reloader
    is_small = side.suite.size_of(side.model) < _QUICK_TO_PARSE
    for fault in faults:
        while_loading = reloader.footprint.uses(fault.step_name)
        reached = [
            one
            for one in replays.values()
            if one.examples and (while_loading or one.footprint.uses(fault.step_name))
        ]
        is_near = any(may_be_about(fault.rule, one.components) for one in reached)
        if is_near and (is_small or is_likely(fault) or reloader.is_quick([fault.step_name])):
            swaps = fault.swaps()
            with swapped(swaps), suppress(Refusal):
                _try(fault, reloader.load(swaps), reached, side, others)
            gc.collect(0)  # A tokenizer and its caches form a cycle.
    return replays


def _prepared(clues: Sequence[Clue], side: SideBySide) -> Replays:
    examples = sorted((clue.seen for clue in clues), key=lambda one: one.question.size)
    examples = list({one.question: one for one in examples}.values())
    short = [one for one in examples if one.question.size <= LONG]
    short = short[:: 1 + len(short) // _EXAMPLES_REPLAYED]
    first = [one for one in examples[:1] if one.question.size <= _LONGEST_REPLAYED]
    fresh, footprint = side.reference.reloader.load({}), Footprint()
    with footprint.recording():
        for example in first:
            side.answer_of(fresh, example.question)
    # Where the reference is wrong by itself, a fault's answer shows nothing.
    sound = (one for one in short or first if side.answer_of(fresh, one.question) == one.expected)
    return Replays(list(sound), clues[0].change.components, footprint)


def _try(
    fault: Fault,
    faulty: LoadedModel,
    reached: list[Replays],
    side: SideBySide,
    others: Sequence[Observation],
) -> None:
    for replays in reached:
        replays.tried.append(fault)
        answers = [(one, side.answer_of(faulty, one.question)) for one in replays.examples]
        if all(answer != one.expected for one, answer in answers):
            replays.disturbing.append(fault)
        if all(answer == one.actual for one, answer in answers):
            replays.alike.append(fault)
    if matched := [one for one in reached if fault in one.alike]:
        aspects = {one.examples[0].question.aspect for one in matched}
        unseen = (one for one in others if one.question.aspect in aspects)
        explained = _explained(faulty, side, unseen)
        for replays in matched if explained else ():
            replays.confirmed[fault.id] = explained


def _explained(faulty: LoadedModel, side: SideBySide, others: Iterable[Observation]) -> int:
    """0 if the adapter passes any input that the fault fails. Another bug may change an answer."""
    count = 0
    for seen in others:
        answer = side.answer_of(faulty, seen.question)
        if answer != seen.expected:
            if not seen.differs:
                return 0
            count += answer == seen.actual
    return count

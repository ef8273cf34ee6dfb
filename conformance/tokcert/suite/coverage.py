"""How much of a model's vocabulary the checks make a tokenizer emit and decode."""

from typing import NamedTuple

from tokcert.formats import format_named
from tokcert.protocol.operations import SKIP_SPECIAL, InputKind
from tokcert.suite.model import Model
from tokcert.suite.recipes import UNREACHABLE, EveryEntry, EveryId
from tokcert.suite.suite import Suite


class Coverage(NamedTuple):
    entries: int
    reachable: int
    """All but those that no valid text holds, or that upstream's own stages cut or change."""
    emitted: int
    decoded: int
    """Both with and without skipping special tokens, where the model is asked both."""


def coverage_of(model: Model, suite: Suite) -> Coverage:
    """Leaves out what sweeps and the other bulk cases add."""
    vocabulary = suite.vocabulary(model)
    entries = set(vocabulary.tokens)
    emitted, unreachable = set[int](), set[int]()
    decoded = {False: set[int](), True: set[int]()}
    for group in suite.groups(model):
        ids = [id for record in group.inputs for id in record.token_ids]
        recipe = suite.recipe(group) if group.is_bulk else None
        if isinstance(recipe, EveryEntry | EveryId):
            left_out = {id for at in group.left_out for id in recipe[at].token_ids}
            ids = [id for id in recipe.ids if id not in left_out]
        if isinstance(recipe, EveryEntry):
            unreachable = {id for id, name in enumerate(recipe.frame_by_id) if name == UNREACHABLE}
        is_decoding = group.operation.input_kind is InputKind.IDS
        (decoded[SKIP_SPECIAL.name in group.parameters] if is_decoding else emitted).update(ids)
    reachable = entries - (unreachable - emitted)
    can_skip = SKIP_SPECIAL.name not in format_named(model.format).unset_parameters
    always_skips = bool(model.converted_from and vocabulary.markers)
    both = decoded[always_skips] & decoded[can_skip]
    return Coverage(len(entries), len(reachable), len(emitted & entries), len(both & entries))

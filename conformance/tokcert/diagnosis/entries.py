"""Which vocabulary entries fail, and what they have in common."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from tokcert.console.text import first_difference, quoted
from tokcert.judging.results import Difference
from tokcert.suite.recipes import EveryEntry, EveryId, Recipe
from tokcert.suite.suite import Suite

_NAMED = 3
_FEWEST_TO_GENERALIZE = 3
# A trait is worth saying if this share of the entries that have it fail.
_TELLING = 0.5


def describe_entries(failures: list[Difference], suite: Suite) -> str | None:
    """On the first model where a case of the whole vocabulary fails."""
    by_group = defaultdict(list)
    for failure in failures:
        if failure.batch.group.is_bulk and failure.aspect != "load" and not failure.error:
            by_group[id(failure.batch.group)].append(failure)
    for members in by_group.values():
        group = members[0].batch.group
        recipe = suite.recipe(group)
        if isinstance(recipe, EveryEntry):
            ids = sorted(recipe.ids[index] for one in members for index in one.indexes)
        elif isinstance(recipe, EveryId):
            ids = sorted(_first_wrong_id(one, recipe) for one in members)
        else:
            continue
        data = {id: recipe.spelling.data(recipe.tokens[id]) for id in recipe.ids}
        named = ", ".join(f"{id} {quoted(recipe.tokens[id])}" for id in ids[:_NAMED])
        more = f" and {len(ids) - _NAMED:,} more" if len(ids) > _NAMED else ""
        shared = _shared_traits(ids, data) if len(ids) >= _FEWEST_TO_GENERALIZE else ()
        return " ".join([f"On {group.model}, these entries fail: {named}{more}.", *shared])
    return None


def _first_wrong_id(failure: Difference, recipe: Recipe) -> int:
    ids, right = failure.record.token_ids, first_difference(failure.expected, failure.actual)
    entries = [recipe.tokens[id] for id in ids]
    ends = (len(recipe.spelling.joined(entries[: at + 1])) for at in range(1, len(ids) - 1))
    return next((id for id, end in zip(ids[1:], ends, strict=False) if end > right), ids[-2])


def _shared_traits(ids: list[int], data: Mapping[int, bytes]) -> Iterator[str]:
    def is_telling(having: int) -> bool:
        return having < len(data) and len(ids) >= _TELLING * having

    if is_telling(sum(ids[0] <= id <= ids[-1] for id in data)):
        yield f"All have ids from {ids[0]:,} to {ids[-1]:,}."
    shortest = min(len(data[id]) for id in ids)
    if is_telling(sum(len(one) >= shortest for one in data.values())):
        yield f"All are {shortest} bytes or longer."
    if common := set.intersection(*(set(data[id]) for id in ids)):
        having = Counter(byte for one in data.values() for byte in common.intersection(one))
        rarest = min(sorted(common), key=having.__getitem__)
        if is_telling(having[rarest]):
            yield f"All hold the byte 0x{rarest:02X}."

"""Which vocabulary entries fail, and what they have in common."""

import codecs
from collections import Counter
from collections.abc import Iterator, Mapping

from tokcert.console.text import quoted_bytes
from tokcert.judging.results import Difference
from tokcert.suite.recipes import EveryEntry
from tokcert.suite.suite import Suite

_NAMED = 3
_FEWEST_TO_GENERALIZE = 3
# A trait is worth saying if this share of the entries that have it fail.
_TELLING = 0.5


def describe_entries(failures: list[Difference], suite: Suite) -> str:
    """A further sentence, on the first model where a case of the whole vocabulary fails."""
    bulk = [one for one in failures if one.batch.group.is_bulk and not one.error]
    for group in {id(one.batch.group): one.batch.group for one in bulk}.values():
        if not isinstance(recipe := suite.recipe(group), EveryEntry):
            continue
        ids = sorted(
            recipe.ids[at] for one in bulk if one.batch.group is group for at in one.indexes
        )
        data = {id: recipe.spelling.data(recipe.tokens[id]) for id in recipe.ids}
        named = ", ".join(f"{id} {quoted_bytes(data[id])}" for id in ids[:_NAMED])
        more = f" and {len(ids) - _NAMED:,} more" if len(ids) > _NAMED else ""
        shared = _shared_traits(ids, data) if len(ids) >= _FEWEST_TO_GENERALIZE else ()
        return " ".join([f" On {group.model}, these entries fail: {named}{more}.", *shared])
    return ""


def _shared_traits(ids: list[int], data: Mapping[int, bytes]) -> Iterator[str]:
    def is_telling(having: int) -> bool:
        return having < len(data) and len(ids) >= _TELLING * having

    if all(_ends_inside_a_character(data[id]) for id in ids):
        yield "All end inside a character."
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


def _ends_inside_a_character(data: bytes) -> bool:
    return codecs.utf_8_decode(data, "ignore", False)[1] < len(data)

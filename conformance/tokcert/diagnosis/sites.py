"""Where checks fail, coarsely enough to weigh a hundred thousand failures in no time."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from tokcert.judging.results import Difference


class Site(NamedTuple):
    case: str
    model: str
    aspect: str
    """What is wrong."""
    asked: str
    """What was asked for. Wrong ids also fail the checks of their offsets, for instance."""
    needs: frozenset[str]


Sites = dict[Site, list[Difference]]


def by_site(failures: Iterable[Difference]) -> Sites:
    by_batch: dict[tuple[int, str], list[Difference]] = defaultdict(list)
    for failure in failures:
        by_batch[id(failure.batch), failure.aspect].append(failure)
    sites: Sites = {}
    for (_, aspect), members in by_batch.items():
        batch = members[0].batch
        site = Site(batch.slot.case, batch.slot.model, aspect, batch.aspect, frozenset(batch.needs))
        sites.setdefault(site, []).extend(members)
    return sites

"""Causes for failures that match no catalogued fault."""

from collections import defaultdict
from collections.abc import Callable

from tokcert.diagnosis.cause import Cause
from tokcert.diagnosis.sites import Site, by_site
from tokcert.diagnosis.suspects import RuleEvidence, Suspect
from tokcert.judging.results import Difference
from tokcert.suite.model import family_of
from tokcert.suite.suite import Suite

SUSPECTS_SHOWN = 3
# A wrong rule is worse than none.
_SURE = 0.7
_SINGLED_OUT = "No known fault gives these answers, but the cases that fail single out this rule."


def group_by_rule(
    failures: list[Difference],
    evidence: RuleEvidence,
    suite: Suite,
    describe: Callable[[list[Difference]], str],
    *,
    may_name: bool,
) -> list[Cause]:
    """The likeliest suspect takes every failure that it or a rival could explain, and so on."""
    left = by_site(failures)
    suspects = evidence.suspects(left)
    causes, seen = [], set[str]()

    def take(sites: set[Site]) -> list[Difference]:
        return [failure for site in list(left) if site in sites for failure in left.pop(site)]

    for best in suspects:
        if best.rule in seen:
            continue
        rivals = [one for one in suspects if one.rule in best.rivals]
        seen |= best.rivals
        # One bug can show in cases that look unrelated, so all of a format's suspects compete.
        competing = [one for one in suspects if one.formats & best.formats]
        if may_name and _is_sure(best, competing) and (taken := take(best.reach)):
            causes.append(Cause(best.rule, f"{describe(taken)} {_SINGLED_OUT}", taken))
        if taken := take(best.related):
            sites = by_site(taken).keys()
            rules = [one.rule for one in rivals if not one.reach.isdisjoint(sites)]
            causes.append(Cause(None, describe(taken), taken, suspects=rules[:SUSPECTS_SHOWN]))
    # What is left fails only in cases that exercise many rules at once.
    alike: dict[tuple[str, str], list[Difference]] = defaultdict(list)
    for site, members in left.items():
        alike[site.aspect, family_of(suite.models[site.model].profile)] += members
    for members in alike.values():
        cases = dict.fromkeys(failure.batch.slot.case for failure in members)
        rules = list(dict.fromkeys(map(suite.main_rule, cases)))
        causes.append(Cause(None, describe(members), members, suspects=rules[:SUSPECTS_SHOWN]))
    return causes


def _is_sure(best: Suspect, competing: list[Suspect]) -> bool:
    return best.odds >= _SURE * (1 + sum(one.odds for one in competing))

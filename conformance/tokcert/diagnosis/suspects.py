"""How likely each rule is to be at fault, judged by which of the suite's cases fail."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, log
from typing import NamedTuple

from tokcert.diagnosis.catalogue import KnownFault
from tokcert.diagnosis.sites import Site, Sites
from tokcert.judging.results import Results, Series
from tokcert.protocol.operations import DECODE, OPERATIONS, STREAM, InputKind
from tokcert.suite.model import Model
from tokcert.suite.suite import Suite

_ALGORITHMS = {"WordPiece", "BPE", "Unigram", "SentencePiece"}
_DECODING = {one.output.name for one in OPERATIONS.values() if one.input_kind is InputKind.IDS}
_DECODED, _STREAMED = DECODE.output.name, STREAM.output.name
_TEXTS_MEASURED = 40
# A fault of the rule, if there were one, would explain some of the other failing cases.
_UNEXPLAINED_WITHOUT_FAULTS = 0.57


class Signs(NamedTuple):
    """What speaks for or against a rule. Counts and shares are logarithms."""

    failing_checks: float
    """This and the three shares are of the rule's own cases."""
    share_of_checks: float
    share_of_cases: float
    share_of_models: float
    unexplained_cases: float
    """Related cases that fail, though no catalogued fault of the rule breaks them."""
    reaches_all: float
    on_stock_model: float
    in_plain_ids: float
    shortest_input: float
    fewest_steps: float
    """Of the simplest model on which it fails."""
    rivals: float


# A logistic regression on the catalogue. docs/figures.md gives the method.
_BASE = 10.66
_WEIGHTS = Signs(
    failing_checks=0.3,
    share_of_checks=0.71,
    share_of_cases=0.71,
    share_of_models=0.13,
    unexplained_cases=-1.38,
    reaches_all=0.75,
    on_stock_model=1.01,
    in_plain_ids=0.58,
    shortest_input=-0.95,
    fewest_steps=-4.42,
    rivals=1.11,
)


@dataclass(frozen=True)
class Suspect:
    rule: str
    reach: set[Site]
    """Where a breach of the rule could show."""
    rivals: set[str]
    """The rules whose reach takes in its cases, or the other way round. It is among them."""
    related: set[Site]
    """The reach of them all."""
    formats: set[str]
    """Of the models there."""
    signs: Signs

    @property
    def odds(self) -> float:
        """Against the chance that none of the suspects is at fault."""
        return exp(_BASE + sum(w * sign for w, sign in zip(_WEIGHTS, self.signs, strict=True)))


class RuleEvidence:
    """A rule's own cases are those that cite it first and exercise little else."""

    def __init__(
        self, suite: Suite, results: Results, faults: Sequence[KnownFault], level: str
    ) -> None:
        self._suite = suite
        ran = Counter({series: len(indexes) for series, indexes in results.exact.items()})
        ran.update(Series.of(failure.batch) for failure in results.failures)
        self._broad = {series.case for series in ran if series.context}
        self._broad |= {case for case, entry in suite.cases.items() if entry["broad"]}
        if level == "core":
            # These pin an accident of upstream, which is not what fails them at this level.
            self._broad |= {case for case, entry in suite.cases.items() if entry["level"] != level}
        self._own_checks: dict[str, dict[Series, int]] = defaultdict(dict)
        for series, count in ran.items():
            if count and series.case not in self._broad:
                self._own_checks[suite.main_rule(series.case)][series] = count
        self._broken_by: dict[str, set[str]] = defaultdict(set)
        self._aspects_by_adr: dict[str, set[str]] = defaultdict(set)
        for fault in faults:
            self._broken_by[fault.rule] |= {trace.series.case for trace in fault.traces}
            self._aspects_by_adr[_adr(fault.rule)] |= {one.series.aspect for one in fault.traces}
        self._citing: dict[str, set[str]] = defaultdict(set)
        for case, entry in suite.cases.items():
            for rule in entry["rules"]:
                self._citing[rule].add(case)

    def suspects(self, sites: Sites) -> list[Suspect]:
        """The rules whose own cases fail, the likeliest first."""
        own: dict[str, set[Site]] = defaultdict(set)
        misdecoded = {site.model for site in sites if site.aspect == _DECODED}
        for site in filter(self._bears_on_its_rule, sites):
            if site.aspect == _STREAMED and site.model in misdecoded:
                continue  # No stream is right over a wrong decoder.
            own[self._suite.main_rule(site.case)].add(site)
        reach = {rule: self._reach(rule, own[rule], sites) for rule in own}
        found = []
        for rule in own:
            rivals = {one for one in own if reach[one] & own[rule] or reach[rule] & own[one]}
            related = set[Site]().union(*(reach[one] for one in rivals))
            failures = {site: sites[site] for site in sites if site in own[rule]}
            signs = self._signs(rule, failures, related, related <= reach[rule], len(rivals))
            formats = {model.format for model in self._models(related)}
            found.append(Suspect(rule, reach[rule], rivals, related, formats, signs))
        return sorted(found, key=lambda suspect: (-suspect.odds, suspect.rule))

    def _bears_on_its_rule(self, site: Site) -> bool:
        """Wrong ids in a case about offsets say nothing about offsets."""
        adr = _adr(self._suite.main_rule(site.case))
        # Only these are checked in passing. A case asks for anything else on purpose.
        in_passing = {"ids", *_DECODING}
        can_change = site.aspect not in in_passing - self._aspects_by_adr.get(adr, in_passing)
        return site.case not in self._broad and site.aspect == site.asked and can_change

    def _reach(self, rule: str, own: set[Site], sites: Sites) -> set[Site]:
        failing = self._models(own)
        if all(model.is_odd_file for model in failing):
            # An odd file says nothing about ordinary ones.
            alike = {model.key for model in failing}
        else:
            models = self._suite.models
            tested = (models[series.model] for series in self._own_checks[rule])
            steps = set.intersection(*(set(model.components) for model in tested))
            if any(model.is_stock for model in failing):
                # A stock model has many steps, and tiny models have each without the others.
                steps &= _ALGORITHMS
            alike = {key for key, model in models.items() if steps <= set(model.components)}
        needs = frozenset.intersection(*(site.needs for site in own))
        aspects = {site.aspect for site in own}
        if _DECODED in aspects:
            aspects.add(_STREAMED)
            needs -= {DECODE.feature}
        if "ids" in aspects:
            aspects |= {site.aspect for site in sites} - self._beyond_wrong_ids(rule, own, sites)
        return own | {
            site
            for site in sites
            if site.aspect in aspects and needs <= site.needs and site.model in alike
        }

    def _beyond_wrong_ids(self, rule: str, own: set[Site], sites: Sites) -> set[str]:
        """A misread vocabulary spoils decoding too, but only on the models whose ids it spoils."""
        misdecoded = {site.model for site in sites if site.aspect in _DECODING}
        is_confined = misdecoded <= {site.model for site in own}
        can_decode = _DECODING & self._aspects_by_adr.get(_adr(rule), _DECODING)
        return {"refusal"} if is_confined or can_decode else {"refusal", *_DECODING}

    def _signs(
        self, rule: str, own: Sites, related: set[Site], reaches_all: bool, rivals: int
    ) -> Signs:
        checks, models = self._own_checks[rule], self._models(set(own))
        aspects = {site.aspect for site in own}
        failures = [failure for site in own for failure in own[site]]
        alike_checks = sum(count for series, count in checks.items() if series.aspect in aspects)
        others = {site.case for site in related} - self._broad - self._citing[rule]
        if rule in self._broken_by:
            unexplained = log(1 + len(others - self._broken_by[rule]))
        else:
            unexplained = _UNEXPLAINED_WITHOUT_FAULTS * log(1 + len(others))
        return Signs(
            failing_checks=log(len(failures)),
            share_of_checks=log(len(failures) / alike_checks),
            share_of_cases=log(len({s.case for s in own}) / len({s.case for s in checks})),
            share_of_models=log(len(models) / len({series.model for series in checks})),
            unexplained_cases=unexplained,
            reaches_all=reaches_all,
            on_stock_model=any(model.is_stock for model in models),
            in_plain_ids=any(not site.needs for site in own),
            shortest_input=log(2 + min(len(one.text) for one in failures[:_TEXTS_MEASURED])),
            fewest_steps=log(1 + min(len(model.components) for model in models)),
            rivals=log(rivals),
        )

    def _models(self, sites: set[Site]) -> list[Model]:
        return [self._suite.models[key] for key in {site.model for site in sites}]


def _adr(rule: str) -> str:
    return rule.partition(".")[0]

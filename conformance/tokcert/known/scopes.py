"""What one pin stands for: checks that any run makes all of or none of, or one model's loading."""

from collections import Counter
from typing import NamedTuple

from tokcert.judging.outcomes import Reason, count_answered
from tokcert.judging.plan import Slot
from tokcert.judging.results import Difference
from tokcert.judging.run import Run
from tokcert.suite.model import family_of
from tokcert.suite.origin import stock_models
from tokcert.suite.suite import Suite

FULL, ROBUSTNESS = "full", "robustness"


class OnProfile(NamedTuple):
    """A case on all the models of a profile. No option runs only some of those."""

    case: str
    profile: str
    part: str
    """`full` for a sweep beyond its edges, or empty."""

    @property
    def where(self) -> str:
        return f"{self.profile} ({self.part})" if self.part else self.profile

    def __str__(self) -> str:
        return f"{self.case} on {self.where}"


class OnModel(NamedTuple):
    """A case on one model, for an entry with `case` or `code_points`."""

    case: str
    model: str
    part: str
    """`full` for a sweep beyond its edges, `robustness` for the longest inputs, or empty."""

    @property
    def where(self) -> str:
        return f"{self.model} ({self.part})" if self.part else self.model

    def __str__(self) -> str:
        return f"{self.case} on {self.where}"


class Loading(NamedTuple):
    """Whichever of a model's cases run, it loads or it does not."""

    model: str

    def __str__(self) -> str:
        return self.model


Scope = OnProfile | OnModel | Loading


def wide_scope(failure: Difference) -> OnProfile | Loading:
    """Where an entry with `cause` pins the failure."""
    slot = failure.batch.slot
    if failure.aspect == "load":
        return Loading(slot.model)
    return OnProfile(slot.case, slot.profile, "" if failure.batch.edges_within is None else FULL)


def narrow_scope(failure: Difference, suite: Suite) -> OnModel:
    """Where an entry with `case` or `code_points` pins the failure."""
    scope = _on_model(failure.batch.slot, suite)
    return scope if failure.batch.edges_within is None else scope._replace(part=FULL)


def _on_model(slot: Slot, suite: Suite) -> OnModel:
    is_apart = slot.profile != suite.models[slot.model].profile
    return OnModel(slot.case, slot.model, ROBUSTNESS if is_apart else "")


def counts_by_scope(run: Run) -> dict[Scope, Counter[str]]:
    """For each scope that the run exercised. A full sweep shares its counts with its edges."""
    cases: dict[OnProfile | OnModel, Counter[str]] = {}
    cases.update(run.counts_by(lambda slot: OnProfile(slot.case, slot.profile, "")).items())
    cases.update(run.counts_by(lambda slot: _on_model(slot, run.suite)).items())
    if run.selection.sweep == "full":
        cases |= {scope._replace(part=FULL): cases[scope] for scope in cases if not scope.part}
    counts: dict[Scope, Counter[str]] = dict(cases.items())
    ran = {(slot.case, slot.model) for slot in run.results.counts}
    for model, totals in run.counts_by(lambda slot: slot.model).items():
        # A model is not loaded for checks that need an undeclared feature.
        own_cases = (case for case, about in run.suite.cases.items() if model in about["models"])
        if totals["planned"] > totals[Reason.UNDECLARED_FEATURE] or all(
            (c, model) in ran for c in own_cases
        ):
            counts[Loading(model)] = totals
    return counts


def is_gone(scope: Scope, suite: Suite) -> bool:
    """Whether no run of this suite could exercise the scope."""
    if suite.manifest.get("partial"):
        return False
    if isinstance(scope, Loading):
        return scope.model not in suite.models
    models = suite.cases[scope.case]["models"] if scope.case in suite.cases else ()
    if isinstance(scope, OnModel):
        return scope.model not in models
    profiles = {suite.models[model].profile for model in models if model in suite.models}
    return scope.profile not in profiles | {f"{family_of(one)}-{ROBUSTNESS}" for one in profiles}


def stock_models_taken(run: Run) -> dict[str, bool]:
    """For each stock model that the run had checks for, whether the adapter took it."""
    stock, taken = stock_models(run.suite), {}
    for key, tally in run.counts_by(lambda slot: slot.model).items():
        if not run.declares_format_of(run.suite.models[key]) or key in run.results.declined:
            taken[key] = False
        elif count_answered(tally):
            taken[key] = True
    return {key: taken[key] for key in taken if key in stock}

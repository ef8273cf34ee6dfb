"""Whose checks a suite holds: this release's own, or a user's."""

from functools import lru_cache
from typing import Literal

from tokcert.suite.export import exported_manifest
from tokcert.suite.model import family_of
from tokcert.suite.suite import Suite

Origin = Literal["bundled", "own"]


@lru_cache(maxsize=1)
def origin_of(suite: Suite) -> Origin:
    """A manifest has the digest of every other file, so equal manifests mean equal checks."""
    bundled = _bundled_suite()
    if suite.manifest == bundled.manifest:
        return "bundled"
    # What an export holds is read from the oracles, so the quick comparisons come first.
    if not suite.manifest["files"].items() <= bundled.manifest["files"].items():
        return "own"
    families = set(map(family_of, suite.manifest["profiles"]))
    return "bundled" if suite.manifest == exported_manifest(Suite(), families) else "own"


def stock_models(suite: Suite) -> set[str]:
    """The keys of the models that people ship. In a user's own suite, theirs count too."""
    stock = {key for key, model in suite.models.items() if model.is_stock}
    if origin_of(suite) == "bundled":
        return stock
    ours = _bundled_suite().models
    usable = {key for key, model in suite.models.items() if not model.defect_of}
    return stock | (usable - ours.keys()) or usable or set(suite.models)


@lru_cache(maxsize=1)
def _bundled_suite() -> Suite:
    return Suite()

"""What a suite holds, as rows of a name and a description."""

from tokcert.console.text import counted
from tokcert.protocol.launching import registered_adapters
from tokcert.suite.coverage import coverage_of
from tokcert.suite.model import is_stock_profile
from tokcert.suite.suite import Suite

Rows = list[tuple[str, str]]


def overview(suite: Suite) -> Rows:
    rows = [("Profiles", "")]
    for profile in suite.manifest["profiles"]:
        models = [model for model in suite.models.values() if model.profile == profile]
        if is_stock_profile(profile):
            names = ", ".join(model.name for model in models)
            description = f"{', '.join(sorted({model.format for model in models}))}: {names}"
        elif profile.endswith("-robustness"):
            description = f"{counted(len(models), 'odd or broken file')}, and huge texts"
        else:
            description = f"{counted(len(models), 'model')}, mostly tiny"
        rows.append((f"  {profile}", description))
    adapters = [(f"  {name}", target) for name, target in sorted(registered_adapters().items())]
    return [*rows, ("", ""), ("Adapters", ""), *adapters]


def cases(suite: Suite) -> Rows:
    return [(case, ", ".join(entry["rules"])) for case, entry in suite.cases.items()]


def rules(suite: Suite) -> Rows:
    replaced = {old for rule in suite.rules.values() for old in rule.get("replaces", ())}
    return [(rule, entry["text"]) for rule, entry in suite.rules.items() if rule not in replaced]


def coverage(suite: Suite) -> Rows:
    rows = [("Stock model", "entries  reachable  emitted, of those  decoded")]
    for model in (model for model in suite.models.values() if model.is_stock):
        entries, reachable, emitted, decoded = coverage_of(model, suite)
        shares = _share(reachable, entries), _share(emitted, reachable), _share(decoded, entries)
        rows.append((model.key, f"{entries:>7,}  {shares[0]:>9}  {shares[1]:>17}  {shares[2]:>7}"))
    return rows


def _share(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{10_000 * part // max(1, whole) / 100:g}%"

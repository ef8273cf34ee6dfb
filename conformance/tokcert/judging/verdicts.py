"""From counts of checks to verdicts and the exit code."""

from collections import Counter

from tokcert.console.exit_codes import FAILED, INTERRUPTED, PASSED, TOO_LITTLE
from tokcert.judging.plan import Slot
from tokcert.judging.run import Run
from tokcert.reports.types import Counts, Verdict
from tokcert.suite.origin import stock_models


def summarize(counts: Counter[str]) -> Counts:
    summary: Counts = {
        "passed": counts["passed"],
        "failed": counts["failed"],
        "unsupported": counts["declined"] + counts["undeclared"],
        "known": counts["known"],
    }
    summary["not_run"] = counts["planned"] - sum(summary.values())
    return summary


def is_narrowed(run: Run) -> bool:
    """Whether cases were left out of the profiles that ran."""
    selection = run.selection
    is_partial = run.suite.manifest.get("partial")
    return bool(is_partial or selection.sweep == "none" or selection.leaves_out_cases(run.suite))


def can_certify(run: Run) -> bool:
    has_known_failures = any(counts["known"] for counts in run.results.counts.values())
    return not (run.selection.select or is_narrowed(run) or has_known_failures or run.interrupted)


def verdicts(run: Run) -> tuple[dict[str, Verdict], dict[str, dict[str, Verdict]]]:
    """The verdict of each profile, and beside it those of the features checked on its models."""
    totals = run.counts_by(lambda slot: (slot.profile, slot.feature))
    in_all = run.counts_by(lambda slot: slot.profile)
    is_whole, refused = can_certify(run), _always_refused(run)
    profiles: dict[str, Verdict] = {}
    for profile in run.suite.manifest["profiles"]:
        # A team's own spec may have no text that is free of added tokens.
        has_features_alone = (profile, "") not in totals and is_whole
        counts = in_all[profile] if has_features_alone else totals[profile, ""]
        profiles[profile] = _verdict(counts, is_whole)
    features: dict[str, dict[str, Verdict]] = {profile: {} for profile in profiles}
    for (profile, feature), counts in sorted(totals.items()):
        if feature in refused and counts["refused"]:
            features[profile][feature] = "failed"
        elif feature:
            features[profile][feature] = _verdict(counts, is_whole)
    return profiles, features


def model_verdicts(run: Run) -> dict[str, Verdict]:
    """Of each stock model in a format that the adapter declares, on plain ids."""
    totals = run.counts_by(lambda slot: (slot.model, slot.profile, slot.feature))
    stock, is_whole = stock_models(run.suite), can_certify(run)
    return {
        key: _verdict(totals[key, model.profile, ""], is_whole)
        for key, model in run.suite.models.items()
        if key in stock and run.declares_format_of(model) and (key, model.profile, "") in totals
    }


def _verdict(counts: Counter[str], is_whole: bool) -> Verdict:
    # A check that needs two features is no part of a claim to just one of them.
    due = counts["planned"] - counts["undeclared"]
    if counts["failed"]:
        return "failed"
    if counts["declined"] == due and not counts["refused"]:
        return "not claimed"
    return "certified" if is_whole and counts["passed"] == due else "partial"


def refused_features(run: Run) -> list[str]:
    """A problem for each feature that the adapter declares and never gives."""
    return [
        f"The adapter declares {feature}, and declined every request for it "
        f"({run.results.refused_features[feature]}). Implement it, or take it out of `hello`."
        for feature in _always_refused(run)
    ]


def _always_refused(run: Run) -> list[str]:
    """Features are declared for all models at once, so only a run of them all can tell."""
    ran = {slot.model for slot in run.results.counts}
    left_out = (run.suite.models[key] for key in stock_models(run.suite) - ran)
    is_whole = not (is_narrowed(run) or run.interrupted or run.stopped_because)
    if not is_whole or any(map(run.declares_format_of, left_out)):
        return []
    totals = run.counts_by(lambda slot: slot.feature)
    return [
        feature
        for feature in sorted(run.results.refused_features)
        if not any(totals[feature][outcome] for outcome in ("passed", "failed", "known"))
    ]


def has_passed_enough(run: Run) -> bool:
    """For a run that cannot certify: a check passed, on a stock model unless it had none to try."""
    stock, counts = stock_models(run.suite), run.results.counts

    def was_due(slot: Slot) -> bool:
        is_declared = run.declares_format_of(run.suite.models[slot.model])
        return is_declared and counts[slot]["planned"] > counts[slot]["undeclared"]

    on_stock = [slot for slot in counts if slot.model in stock]
    has_chosen = bool(run.selection.profiles) or run.selection.leaves_out_cases(run.suite)
    chose_others = has_chosen and not any(map(was_due, on_stock))
    return any(counts[slot]["passed"] for slot in (counts if chose_others else on_stock))


def exit_code(run: Run, *, gave_known_failures: bool = False) -> int:
    if run.interrupted:
        return INTERRUPTED
    if run.results.failures or run.problems or refused_features(run):
        return FAILED
    if run.stopped_because:
        return TOO_LITTLE
    stock = {run.suite.models[key].profile for key in stock_models(run.suite)}
    certified = {profile for profile, verdict in verdicts(run)[0].items() if verdict == "certified"}
    # Only the profiles that the user named can have been certified.
    if certified & stock or (certified and run.selection.profiles):
        return PASSED
    is_enough_to_pass = run.selection.select or is_narrowed(run) or gave_known_failures
    return PASSED if is_enough_to_pass and has_passed_enough(run) else TOO_LITTLE

"""Text that every view shares. Nothing from a user or an adapter is shown without `visible`."""

import json
from collections import Counter
from typing import Any

import regex

from tokcert.console.commands import UNSAFE_TO_SHOW
from tokcert.protocol.operations import ENCODE, operation_giving
from tokcert.reports.types import (
    OUTCOMES,
    CodePointRange,
    Counts,
    Example,
    Finding,
    Report,
    ReportHeader,
    RunFinding,
    Tokens,
    Verdict,
)
from tokcert.storage.canonical import restore_text
from tokcert.suite.model import is_stock_profile

# Controls, format characters, odd spaces, marks that would sit on the wrong base, unassigned code
# points, right-to-left letters, which would reorder the line, and what few fonts have: all but
# emoji beyond the basic plane.
_INVISIBLE = regex.compile(
    r"[[\p{C}\p{Z}\p{M}\p{Default_Ignorable_Code_Point}\p{Bidi_Class=R}\p{Bidi_Class=AL}"
    r"\u1100-\u11ff\u2800\ufffd[[\U00010000-\U0010ffff]--\p{Emoji}]]--[ ]]",
    regex.V1,
)
_SHORT_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t"}
_LONGEST_TEXT = 120
_LONGEST_ANSWER = 16
_CONTEXT = 3
_RANGES_SHOWN = 4
_FLAGS = {
    "add_special_tokens": "with special tokens",
    "literal_special_tokens": "with special tokens as text",
    "skip_special_tokens": "skipping special tokens",
}
OWN_SUITE = (
    "This is your own suite, not the one bundled with this release. Its verdicts hold for its "
    "own checks alone."
)


def visible(text: str) -> str:
    """One line, in which every character can be seen and none has an effect."""
    return str(_INVISIBLE.sub(lambda match: _escape(match[0]), text))


class Harmless(str):
    """It has been through `harmless`, and a view shows it as it is."""


def harmless(text: str) -> Harmless:
    """For a command: marks and right-to-left letters stay, so that it can be pasted."""
    return Harmless(UNSAFE_TO_SHOW.sub(lambda match: "".join(map(_escape, match[0])), text))


def _escape(character: str) -> str:
    point = ord(character)
    return _SHORT_ESCAPES.get(
        character, f"\\u{point:04x}" if point < 0x10000 else f"\\U{point:08x}"
    )


def quoted(stored: str | list[int]) -> str:
    text = restore_text(stored)
    shown = visible(text[:_LONGEST_TEXT].replace("\\", "\\\\").replace('"', '\\"'))
    return f'"{shown}"' + (f"... ({len(text):,} characters)" if len(text) > _LONGEST_TEXT else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def title(report: ReportHeader) -> str:
    implementation = report["implementation"]
    return visible(f"{implementation['name']} {implementation['version']}")


def totals(report: Report) -> str:
    return tally(report["summary"])


def tally(counts: Counts) -> str:
    return ", ".join(
        f"{counts[outcome]:,} {outcome.replace('_', ' ')}"
        for outcome in OUTCOMES
        if counts[outcome] or outcome in ("passed", "failed")
    )


def conditions(report: Report) -> str:
    """What a verdict depends on, beside the implementation."""
    suite = report["suite"]
    suite_name = f"suite {suite['version']} ({suite['digest'][:8]})"
    if is_own(report):
        suite_name = f"own {suite_name}"
    return visible(f"level {report['level']}, sweep {report['sweep']}, {suite_name}")


def is_own(report: Report) -> bool:
    return report["suite"]["origin"] == "own"


def qualified(verdict: Verdict, report: Report) -> str:
    """A user's own suite may hold a single check, so its certificate never stands bare."""
    return f"{verdict} (own suite)" if verdict == "certified" and is_own(report) else verdict


def models_certified_alone(report: Report) -> list[str]:
    """The certified models, where some others are not."""
    certified = [key for key, verdict in report["models"].items() if verdict == "certified"]
    return list(map(visible, certified)) if len(certified) < len(report["models"]) else []


def claimed(report: Report) -> dict[str, Verdict]:
    return {name: one for name, one in report["profiles"].items() if one != "not claimed"}


def why_no_verdicts(report: Report) -> str:
    feature_verdicts = {one for row in report["features"].values() for one in row.values()}
    if feature_verdicts - {"not claimed"}:
        return "No profile is judged: only features were checked."
    return "Nothing is claimed: the adapter declined, or does not declare, every model."


def unclaimed(report: Report) -> list[str]:
    """Without their `-options` and `-robustness`."""
    names = (name for name, one in report["profiles"].items() if one == "not claimed")
    return [name for name in names if is_stock_profile(name)]


def finding_profiles(finding: RunFinding) -> str:
    """The stock ones, unless only options or robustness fail."""
    stock = [name for name in finding["profiles"] if is_stock_profile(name)]
    return visible(", ".join(stock or finding["profiles"]))


def finding_name(finding: RunFinding) -> str:
    return visible(", ".join(finding["rules"]) or finding["explanation"].partition(". ")[0])


def extent(finding: RunFinding) -> str:
    """Such as `3 cases, 1,412 swept code points (all Cn)`."""
    cases, ranges = counted(len(finding["cases"]), "case"), finding["code_points"]
    if not ranges:
        return f"{cases}, {counted(finding['count'], 'check')}"
    categories: Counter[str] = Counter()
    for span in ranges:
        categories[span["category"]] += span["count"]
    names = [name for name, _ in categories.most_common(3)]
    if len(categories) > len(names):
        names.append("...")
    kinds = ("all " if len(names) == 1 else "") + ", ".join(names)
    return f"{cases}, {counted(categories.total(), 'swept code point')} ({kinds})"


def code_point_span(first: int, last: int) -> str:
    return "..".join(f"U+{end:04X}" for end in dict.fromkeys([first, last]))


def code_point_range(span: CodePointRange) -> str:
    ends = code_point_span(span["first"], span["last"])
    age = f"Unicode {span['age']}" if span["age"] else "unassigned"
    return f"{ends} ({span['category']}, {age})"


def example_model(example: Example) -> str:
    flags = [words for flag, words in _FLAGS.items() if example.get(flag)]
    model = visible(f"{example['model']} ({example['format']})")
    return model if example["aspect"] == "load" else ", ".join([model, *flags])


def example_input(example: Example) -> str:
    operation = ENCODE if example["aspect"] == "refusal" else operation_giving(example["aspect"])
    if operation.input_key == "ids":
        ids = _sequence(example["ids"], example["tokens"], 0)
        after = f" after {_sequence(example['prompt'], None, 0)}" if "prompt" in example else ""
        return f"{operation.name} {ids}{after}"
    return " paired with ".join(
        quoted(text) for text in (example["text"], example["pair"]) if text is not None
    )


def example_rows(example: Example) -> list[tuple[str, str]]:
    """The input, the expected answer and the actual one, each with its label."""
    aspect, expected, actual = example["aspect"], example["expected"], example["actual"]
    error = visible(example["trouble"] or "")
    if aspect == "load":
        return [("model", example_model(example)), ("actual", error)]
    start = _first_shown(expected, actual)

    def answer(value: Any, tokens: Tokens | None) -> str:
        if isinstance(value, str):
            return f"...{quoted(value[start:])}" if start else quoted(value)
        listed = _sequence(value, tokens, start)
        return listed if aspect in ("ids", "refusal") else f"{aspect} {listed}"

    return [
        ("input", f"{example_input(example)}   on {example_model(example)}"),
        (
            "expected",
            "a refusal of the file"
            if expected is None
            else answer(expected, example.get("expected_tokens")),
        ),
        (
            "actual",
            error if actual is None else answer(actual, example.get("actual_tokens")),
        ),
    ]


def finding_rows(finding: RunFinding) -> list[tuple[str, str]]:
    """What a finding has to say beyond its example, each with its label."""
    rows = []
    if stage := finding["stage"]:
        detail = "the earlier stages agree"
        if stage["name"] != "model":
            sides = (
                visible(json.dumps(side, ensure_ascii=False))
                for side in (stage["actual"], stage["expected"])
            )
            detail = f"{quoted(stage['text'])} gives {', not '.join(sides)}"
        rows.append(("stage", f"{stage['name']}: {detail}"))
    if ranges := finding["code_points"]:
        where = ", ".join(map(code_point_range, ranges[:_RANGES_SHOWN]))
        if len(ranges) > _RANGES_SHOWN:
            where += f", and {len(ranges) - _RANGES_SHOWN:,} more"
        rows.append(("where", where))
    fault = f"Matches the fault {finding['fault']}." if finding["fault"] else None
    sentences = filter(None, [finding["explanation"], finding["history"], fault])
    rows.append(("why", visible(" ".join(sentences))))
    rows += blame_rows(finding)
    if finding["suspects"]:
        rows.append(("suspects", visible(", ".join(finding["suspects"]))))
    return [*rows, ("rerun", harmless(finding["rerun"]))]


def blame_rows(finding: Finding) -> list[tuple[str, str]]:
    blame = finding.get("at_fault")
    return [("at fault", visible(blame["explanation"]))] if blame else []


def conversion_lines(report: ReportHeader) -> list[str]:
    conversion = report.get("conversion")
    if not conversion:
        return []
    original, converted = (
        f"{one['name']} (SHA-256{' of its metadata' * (one['format'] == 'gguf')} {one['sha256']})"
        for one in (conversion["original"], conversion["converted"])
    )
    return [f"{converted} is judged by the answers of {original}.", *conversion["differences"]]


def remarks(report: Report) -> list[str]:
    """What passed with a qualification, and what else the reader should know."""
    lines = [OWN_SUITE] if is_own(report) else []
    lines += [
        f"{counted(note['count'], 'check')} passed at core only ({note['rule']}), such as "
        f"{quoted(note['example']['text'])} on {note['example']['model']}."
        for note in report["core_only"]
    ]
    lines += (
        f"{counted(count, 'check')} passed by the permitted variant {name}."
        for name, count in report["variants"].items()
    )
    if declined := report["declined"]:
        model, why = next(iter(declined.items()))
        lines.append(
            f"The adapter declined {counted(len(declined), 'model')}, such as {model}: {why}"
        )
    lines += [*conversion_lines(report), *report["notes"]]
    if report["interrupted"]:
        lines.append("The run was interrupted, so this report is partial.")
    return list(map(visible, lines))


def first_difference(expected: Any, actual: Any) -> int:
    pairs = enumerate(zip(expected, actual, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(expected), len(actual)))


def _first_shown(expected: Any, actual: Any) -> int:
    """Where to start showing two answers, so that a long one shows the part that differs."""
    if expected is None or actual is None:
        return 0
    first = first_difference(expected, actual)
    room = _LONGEST_TEXT if isinstance(expected, str) else _LONGEST_ANSWER
    return first - _CONTEXT if first > room - _CONTEXT else 0


def spelled_token(token: str | None) -> str:
    return visible(token or "<?>").replace(" ", "\\u0020")


def _sequence(values: list[Any], tokens: Tokens | None, start: int) -> str:
    stop = start + _LONGEST_ANSWER
    listed = visible(json.dumps(values[start:stop], ensure_ascii=False))
    if tokens:
        listed = f"{' '.join(map(spelled_token, tokens[start:stop]))}   {listed}"
    if start:
        shown = f"{start + 1:,} to {min(stop, len(values)):,}"
        return f"... {listed}   (tokens {shown} of {len(values):,})"
    if len(values) > stop:
        return f"{listed}   (the first {stop:,} of {len(values):,} tokens)"
    return listed

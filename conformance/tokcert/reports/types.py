"""The JSON report, as types. report.schema.json says the same, and a test holds them equal."""

from typing import Any, Literal, TypedDict

Verdict = Literal["certified", "failed", "partial", "not claimed"]
Origin = Literal["bundled", "own"]
Basis = Literal["fault", "rule", "state", "refusal", "unknown"]
Outcome = Literal["passed", "failed", "unsupported", "known", "not_run"]
Counts = dict[Outcome, int]
OUTCOMES: tuple[Outcome, ...] = ("passed", "failed", "unsupported", "known", "not_run")

StoredText = str | list[int]
"""Code points where it holds a lone surrogate."""
Tokens = list[str | None]
"""None for an id that the vocabulary lacks."""


class _ExampleExtras(TypedDict, total=False):
    case: str
    """Left out by `compare`."""
    expected_tokens: Tokens
    actual_tokens: Tokens | None
    ids: list[int]
    """With `tokens`, where the ids are not what is compared."""
    tokens: Tokens
    prompt: list[int]
    literal_special_tokens: bool
    skip_special_tokens: bool


class Example(_ExampleExtras):
    model: str
    format: str
    aspect: str
    text: StoredText
    pair: str | None
    add_special_tokens: bool
    expected: Any
    actual: Any
    trouble: str | None
    """What came in place of an answer."""


class CodePointRange(TypedDict):
    first: int
    last: int
    count: int
    category: str
    age: str
    script: str


class Stage(TypedDict):
    name: str
    text: StoredText
    expected: Any
    actual: Any


class Blame(TypedDict):
    """Whose mistake a finding's example is, as the reference reads the converted file."""

    side: Literal["file", "engine", "both"]
    explanation: str


class _FindingExtras(TypedDict, total=False):
    at_fault: Blame


class Finding(_FindingExtras):
    """What `run` and `compare` both say of a cause."""

    basis: Basis
    rules: list[str]
    suspects: list[str]
    rule_text: str | None
    fault: str | None
    explanation: str


class RunFinding(Finding):
    history: str | None
    severity: str
    count: int
    profiles: list[str]
    cases: list[str]
    code_points: list[CodePointRange]
    example: Example
    stage: Stage | None
    rerun: str


class CoreOnly(TypedDict):
    rule: str
    count: int
    example: Example


class ImplementationInfo(TypedDict):
    name: str
    version: str
    formats: list[str]
    features: list[str]
    offset_unit: str


class SuiteInfo(TypedDict):
    version: str
    digest: str
    upstream: dict[str, str]
    partial: bool
    origin: Origin


class SelectionInfo(TypedDict):
    profiles: list[str]
    select: list[str]


class FileInfo(TypedDict):
    name: str
    format: str
    sha256: str
    """For a GGUF, of the file up to the end of its metadata."""


class ConversionInfo(TypedDict):
    original: FileInfo
    converted: FileInfo
    differences: list[str]


class _HeaderExtras(TypedDict, total=False):
    conversion: ConversionInfo


class ReportHeader(_HeaderExtras):
    """What the reports of `run` and `compare` both have."""

    format_version: int
    implementation: ImplementationInfo
    level: str
    interrupted: bool
    problems: list[str]
    notes: list[str]


class Report(ReportHeader):
    suite: SuiteInfo
    sweep: str
    selection: SelectionInfo
    variants: dict[str, int]
    summary: Counts
    profiles: dict[str, Verdict]
    models: dict[str, Verdict]
    features: dict[str, dict[str, Verdict]]
    findings: list[RunFinding]
    core_only: list[CoreOnly]
    declined: dict[str, str]
    cases: dict[str, Counts]
    log: list[str]

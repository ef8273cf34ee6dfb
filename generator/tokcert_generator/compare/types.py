"""A comparison's JSON report, as types. A test holds them equal to comparison.schema.json."""

from typing import TypedDict

from tokcert.reports.types import Example, Finding, ReportHeader


class DocumentSource(TypedDict, total=False):
    """Has `corpus`, or else the other two."""

    corpus: str
    fuzz: int
    seed: int


class ComparisonFinding(Finding):
    kind: str
    exact_only: bool
    documents: int
    tokens: int
    first: int
    examples: list[Example]
    case: str | None


class ComparisonResult(TypedDict):
    """What one source of documents showed on one model."""

    model: str
    format: str
    source: DocumentSource
    failed: bool
    documents: int
    tokens: int
    differing_documents: int
    differing_tokens: int
    exact_only_documents: int
    exact_only_tokens: int
    skipped: int
    not_run: int
    causes: list[ComparisonFinding]
    notes: list[str]


class ComparisonReport(ReportHeader):
    upstream: dict[str, str]
    comparisons: list[ComparisonResult]
    bad_lines: int

"""The report as JUnit XML: one test for each case."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tokcert.reports import wording
from tokcert.reports.terminal import finding_lines
from tokcert.reports.types import (
    Counts,
    Report,
)
from tokcert.reports.wording import visible

_TOTALS = {
    "tests": "testcase",
    "failures": "*/failure",
    "errors": "*/error",
    "skipped": "*/skipped",
}


def report_junit(report: Report) -> str:
    root = Element("testsuites", name="tokcert")
    suite = SubElement(root, "testsuite", name=f"tokcert: {wording.title(report)}")
    properties = SubElement(suite, "properties")
    facts = {"conditions": wording.conditions(report)}
    for name, verdict in (wording.claimed(report) | report["models"]).items():
        facts[name] = wording.qualified(verdict, report)
    for name, value in facts.items():
        SubElement(properties, "property", name=visible(name), value=value)
    for case, counts in report["cases"].items():
        _add_outcome(_test(suite, *case.rpartition("/")[::2]), case, counts, report)
    # What fails a run without failing a case must not look green either.
    if problems := list(map(visible, _problems(report))):
        error = SubElement(_test(suite, "run", "problems"), "error", message=problems[0])
        error.text = "\n".join(problems)
    SubElement(suite, "system-out").text = "\n".join(wording.remarks(report))
    SubElement(suite, "system-err").text = "\n".join(map(visible, report["log"]))
    totals = {name: str(len(suite.findall(path))) for name, path in _TOTALS.items()}
    for element in (root, suite):
        element.attrib |= totals
    del root.attrib["skipped"]
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _test(suite: Element, group: str, name: str) -> Element:
    return SubElement(suite, "testcase", classname=visible(f"tokcert.{group}"), name=visible(name))


def _add_outcome(test: Element, case: str, counts: Counts, report: Report) -> None:
    tally = wording.tally(counts)
    if counts["failed"]:
        findings = [finding for finding in report["findings"] if case in finding["cases"]]
        names = "; ".join(map(wording.finding_name, findings))
        texts = ("\n".join(line.plain for line in finding_lines(one)) for one in findings)
        SubElement(test, "failure", message=f"{names} ({tally})").text = "\n\n".join(texts)
    elif counts["known"] or counts["not_run"] or not counts["passed"]:
        SubElement(test, "skipped", message=tally)


def _problems(report: Report) -> list[str]:
    if report["interrupted"]:
        return ["The run was interrupted.", *report["problems"]]
    is_idle = not any(report["summary"][outcome] for outcome in ("passed", "failed", "known"))
    return ["No check ran.", *report["problems"]] if is_idle else report["problems"]

"""The report as JUnit XML: one test for each case."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tokcert.console.text import visible
from tokcert.judging.conclusion import EXIT_CODES
from tokcert.judging.outcomes import Counts
from tokcert.reports import wording
from tokcert.reports.terminal import finding_lines
from tokcert.reports.types import Report
from tokcert.reports.verdict_wording import not_checked_lines, verdict_line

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
    for name, one in (wording.claimed(report) | report["models"]).items():
        facts[name] = wording.qualified(one, report)
    for name, value in facts.items():
        SubElement(properties, "property", name=visible(name), value=value)
    seconds = report.get("seconds", {})
    for case, counts in report["cases"].items():
        _add_outcome(_test(suite, case, seconds.get(case, 0)), case, counts, report)
    # What fails a run without failing a case must not look green either.
    verdict, account = report["verdict"], [verdict_line(report), *not_checked_lines(report)]
    problems = list(map(visible, report["problems"]))
    if verdict["stopped"] or (EXIT_CODES[verdict["result"]] and verdict["result"] != "failed"):
        problems += account
    if problems:
        error = SubElement(_test(suite, "run/problems", 0), "error", message=problems[0])
        error.text = "\n".join(problems)
    SubElement(suite, "system-out").text = "\n".join([*account, *wording.remarks(report)])
    SubElement(suite, "system-err").text = "\n".join(map(visible, report["log"]))
    totals = {name: str(len(suite.findall(path))) for name, path in _TOTALS.items()}
    for element in (root, suite):
        element.attrib |= totals | {"time": f"{sum(seconds.values()):.3f}"}
    del root.attrib["skipped"]
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _test(suite: Element, case: str, seconds: float) -> Element:
    group, _, name = visible(case).rpartition("/")
    return SubElement(
        suite, "testcase", classname=f"tokcert.{group}", name=name, time=f"{seconds:.3f}"
    )


def _add_outcome(test: Element, case: str, counts: Counts, report: Report) -> None:
    tally = wording.tally(counts)
    if counts["failed"]:
        findings = [finding for finding in report["findings"] if case in finding["cases"]]
        names = "; ".join(map(wording.finding_name, findings))
        texts = ("\n".join(line.plain for line in finding_lines(one)) for one in findings)
        SubElement(test, "failure", message=f"{names} ({tally})").text = "\n\n".join(texts)
    elif counts["known"] or counts["not_run"] or not counts["passed"]:
        SubElement(test, "skipped", message=tally)

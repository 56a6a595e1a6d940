"""Prints how many test cases passed, failed and were skipped, given Bazel's --build_event_json_file.

Bazel's own summary counts a skipped case as passed, and leaves out a test that did not build.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree


def outcome_of(case: ElementTree.Element) -> str:
    marks = {child.tag for child in case}
    if marks & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in marks or case.get("status") == "notrun" else "passed"


def cases_in(report: Path) -> Counter[str]:
    try:
        return Counter(map(outcome_of, ElementTree.parse(report).iter("testcase")))
    except (OSError, ElementTree.ParseError):
        return Counter()


def count(events: Path) -> Counter[str]:
    cases: defaultdict[str, Counter[str]] = defaultdict(Counter)
    verdicts: dict[str, str] = {}
    for event in map(json.loads, events.read_text().splitlines()):
        if "testSize" in event.get("configured", {}):
            verdicts.setdefault(event["id"]["targetConfigured"]["label"], "failed")
        if event.get("testSummary", {}).get("overallStatus") == "PASSED":
            verdicts[event["id"]["testSummary"]["label"]] = "passed"
        for output in event.get("testResult", {}).get("testActionOutput", []):
            if output["name"] == "test.xml":
                report = Path(unquote(urlparse(output["uri"]).path))
                cases[event["id"]["testResult"]["label"]] += cases_in(report)
    for test, verdict in verdicts.items():
        # A test that reported nothing, or failed outside its cases, is one case.
        if not cases[test] or (verdict == "failed" and not cases[test]["failed"]):
            cases[test][verdict] += 1
    return sum(cases.values(), Counter())


if __name__ == "__main__":
    total = count(Path(sys.argv[1]))
    print(total["passed"], total["failed"], total["skipped"])

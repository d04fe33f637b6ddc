"""The findings for a terminal, for a CI server and for scripts."""

import dataclasses
from typing import Any
from xml.etree import ElementTree

from metrikos.tools.check.verdicts import Finding
from metrikos.tools.facts import grouped
from metrikos.tools.table import Table, printable


def failed_hosts(findings: list[Finding]) -> list[str]:
    return sorted({finding.host for finding in findings if finding.failed})


def text(findings: list[Finding]) -> str:
    """The failures, and then the counts."""
    failures = sorted((finding for finding in findings if finding.failed), key=lambda finding: finding.host)
    table = Table(
        ["Host", "Verdict", "Case", "Why", "Run"],
        [[f.host, f.verdict, f.case, f.message, f.run] for f in failures],
    )
    lines = [table.text()] if failures else []
    unchecked = sum(finding.verdict == "unchecked" for finding in findings)
    if unchecked:
        where = "; ".join(sorted({finding.host for finding in findings if finding.verdict == "unchecked"}))
        lines.append(
            f"UNCHECKED: {unchecked} case(s), on {where}. Their values are right, but there is no limit, "
            "and no other run on that kind of machine, to hold their times to."
        )
    if noisy := sum(finding.noisy for finding in findings):
        lines.append(
            f"{noisy} time(s) are noisy, or from a busy machine. Run again on an idle node, or with a larger max_time."
        )
    if any(finding.simulated for finding in findings):
        lines.append("Simulated runs are among these. Their times are not a real machine's.")
    hosts, passed = len({finding.host for finding in findings}), len(findings) - len(failures) - unchecked
    lines.append(
        f"FAILED: {len(failures)} check(s), on {'; '.join(failed_hosts(findings))}. {passed} passed."
        if failures
        else f"PASSED: {passed} check(s) of speed, and every value, on {hosts} host(s)."
    )
    return "\n".join(lines) + "\n"


def document(findings: list[Finding]) -> dict[str, Any]:
    return {
        "passed": not any(finding.failed for finding in findings),
        "failed_hosts": failed_hosts(findings),
        "checks": list(map(dataclasses.asdict, findings)),
    }


def junit(findings: list[Finding]) -> str:
    """A test suite for each host, and a test case for each finding."""

    def counts(group: list[Finding]) -> dict[str, str]:
        failures, skipped = sum(f.failed for f in group), sum(f.verdict == "unchecked" for f in group)
        return {"tests": str(len(group)), "failures": str(failures), "errors": "0", "skipped": str(skipped)}

    root = ElementTree.Element("testsuites", counts(findings), name="metrikos check")
    for host, group in grouped(findings, lambda finding: finding.host).items():
        suite = ElementTree.SubElement(root, "testsuite", counts(group), name=host)
        several = len({finding.run for finding in group}) > 1  # CI servers merge test cases of one name
        for f in group:
            name = f"{f.case} in {f.run}" if several else f.case
            case = ElementTree.SubElement(
                suite, "testcase", classname=host, name=name, time=f"{(f.time_ms or 0) / 1e3:.6f}"
            )
            if f.failed:
                failure = ElementTree.SubElement(
                    case, "failure", type=f.verdict, message=f"{host}: {f.verdict}: {f.message}"
                )
                failure.text = f"{f.message}\nin {f.run}"
            elif f.verdict == "unchecked":
                ElementTree.SubElement(case, "skipped", message=f.message)
    ElementTree.indent(root)
    xml = '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"
    return "\n".join(map(printable, xml.split("\n")))

"""The C++ tests, one suite at a time."""

import re

import pytest

from support import BUILD, run

TESTS = BUILD / "bin/metrikos_tests"
SUITES = re.findall(r"^(\S+)\.$", run("--gtest_list_tests", program=TESTS).stdout, re.MULTILINE)
assert SUITES


@pytest.mark.sanitize
@pytest.mark.parametrize("suite", SUITES)
def test_suite(suite):
    fewer = (
        {"METRIKOS_TEST_CASES": "20"} if BUILD.name == "sanitize" and "Isa" in suite else {}
    )
    assert re.search(r"PASSED +\] [1-9]", run(f"--gtest_filter={suite}.*", program=TESTS, env=fewer).stdout)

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
    fewer = {"METRIKOS_TEST_CASES": "20"} if BUILD.name == "sanitize" and "Isa" in suite else {}
    done = run(f"--gtest_filter={suite}.*", program=TESTS, env=fewer, timeout=900)
    assert re.search(r"PASSED +\] [1-9]", done.stdout)


@pytest.mark.parametrize("ranks", [1, 2, 5, 6])
def test_the_distributed_calls(ranks):
    program = BUILD / "bin/metrikos_distributed_tests"
    done = run("--gtest_color=no", program=program, ranks=ranks, env={"METRIKOS_TEST_CASES": "30"})
    assert len(re.findall(r"PASSED +\] [1-9]", done.stdout)) == ranks

"""The kernel tests on the model of a GPU (tests/device), under ThreadSanitizer and AddressSanitizer."""

import re

import pytest

from support import BUILD, run

pytestmark = pytest.mark.device
FAMILIES = {"distributions": "*Distribution*", "strings": "*String*", "points": "*Pair*:*Point*"}
SEEDS = {"256x64": 31, "256x32": 21, "64x64": 11, "32x32": 1}  # by threads in a team and lanes in a warp
#: Every shape is checked for races, and the largest and the smallest for overruns.
RUNS = [("thread", team) for team in SEEDS] + [("address", "256x64"), ("address", "32x32")]


def run_tests(sanitizer, pattern, status=0, **settings):
    env = {f"METRIKOS_TEST_{name.upper()}": str(value) for name, value in settings.items()}
    env |= {"OMP_NUM_THREADS": "1", "TSAN_OPTIONS": "halt_on_error=1"}
    program = BUILD / f"bin/metrikos_device_{sanitizer}"
    # ThreadSanitizer's fixed address ranges can collide with a randomised layout.
    done = run(
        "-R",
        program,
        f"--gtest_filter={pattern}",
        "--gtest_fail_fast",
        program="setarch",
        env=env,
        status=status,
        timeout=900,
    )
    return done.returncode, done.stdout + done.stderr


@pytest.mark.parametrize("sanitizer, team", RUNS)
def test_the_kernels_pass(sanitizer, team):
    _, printed = run_tests(sanitizer, "*", team=team, seed=SEEDS[team], cases=10)
    assert re.search(r"PASSED +\] [1-9]\d", printed)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    "fault, sanitizer, report",
    [
        ("barrier", "thread", "ThreadSanitizer: data race"),
        ("atomic", "thread", "ThreadSanitizer: data race"),
        ("copy", "address", "FAILED|AddressSanitizer"),
        ("scratch", "address", "AddressSanitizer: use-after-poison"),
    ],
)
def test_a_planted_fault_is_caught(family, fault, sanitizer, report):
    status, printed = run_tests(sanitizer, FAMILIES[family], status=None, fault=fault, cases=10)
    assert status != 0 and re.search(report, printed), printed

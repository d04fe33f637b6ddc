import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from support import BUILD, ROOT, run

sys.path.insert(0, str(BUILD / "python"))
os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
# Open MPI 4 and 5 must be told to allow more ranks than cores. A flag would stop other launchers.
os.environ.update(OMPI_MCA_rmaps_base_oversubscribe="1", PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe")
os.environ.setdefault("ASAN_OPTIONS", "detect_leaks=0")  # MPI and HDF5 keep memory until the process ends
os.environ.setdefault("OMP_NUM_THREADS", str(min(4, len(os.sched_getaffinity(0)))))
if "PYTEST_XDIST_WORKER" in os.environ:  # a thread or a rank that spins would keep its partner off the core
    os.environ.update(OMP_WAIT_POLICY="passive", OMPI_MCA_mpi_yield_when_idle="1")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """scripts/test makes two passes: most tests side by side, and then those that must run alone."""
    if chosen := os.environ.get("METRIKOS_TEST_PASS"):
        items[:] = [item for item in items if bool(item.get_closest_marker("alone")) == (chosen == "alone")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_unexpected_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_unexpected_skip((yield))


def fail_unexpected_skip(report):
    """Where METRIKOS_EXPECTED_SKIPS is set, it is a regular expression for the reasons that are allowed."""
    expected = os.environ.get("METRIKOS_EXPECTED_SKIPS")
    if expected and report.skipped and not re.search(expected, str(report.longrepr)):
        report.outcome, report.longrepr = "failed", f"This skip was not expected: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def perf():
    if not shutil.which("perf"):
        pytest.skip("needs perf; scripts/setup --tests installs it")
    done = run("record", "-e", "cpu-clock", "-o", os.devnull, "true", program="perf", status=None)
    if done.returncode and re.search("paranoid|permi|not found for kernel|not implemented", done.stderr, re.I):
        pytest.skip("needs the right to sample with perf")


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(scope="session")
def event_tool(tmp_path_factory):
    if not shutil.which("cc"):  # the bundle runs these tests on compute nodes
        pytest.skip("needs a C compiler")
    tool = tmp_path_factory.mktemp("tool") / "print_events.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", tool, ROOT / "tests/python/print_events.c"], check=True)
    return tool

"""The io suite: what it verifies, what it says of the cache, what it leaves behind, and its report."""

import csv
import os
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import command, error, medians, results_of, run, wait_for

IO = ["run", "--set=suites=io", "--set=repetitions=2", "--set=iterations=1"]
SMALL = ["--set=io.sizes=100001", "--set=io.chunk=7000"]


def test_a_study_and_its_report():
    Path("s.toml").write_text(
        'ranks_per_node = [1, 3]\nscaling = "weak"\noversubscribe = true\n'
        "[run]\nrepetitions = 2\niterations = 1\n[run.io]\nsizes = 30001\nchunk = 7000\n"
    )
    run("study", "s.toml", "--out=s")
    run("report", "s", "--out=page", "--sections=io", "--formats=csv,svg")
    rows = list(csv.DictReader(Path("page/io.csv").read_text().splitlines()))
    # Three layouts, three kinds of access and two operations, but for the independent compressed write.
    assert sorted(row["Ranks"] for row in rows) == ["1"] * 17 + ["3"] * 17
    assert len(list(Path("page").glob("io-*.svg"))) == 3 and not list(Path("s").rglob("*.h5"))
    results = results_of(next(Path("s").rglob("results.json")).parent)
    assert ["only collectively" in case["reason"] for case in results["not_measured"]] == [True]
    (compressed,) = (note for note in results["notes"]["io"] if note.startswith("Compressed"))
    assert 30 < int(compressed.split("%")[0].split()[-1]) < 70


def test_a_file_system_in_memory_is_marked():
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        shown = run(*IO, *SMALL, "--set=io.layouts=chunked", f"--set=io.folder={folder}", "--out=r").stdout
        assert not os.listdir(folder)
    assert {case["workload"] for case in medians("r")} == {"chunked, in cache"}
    assert "not speeds of storage" in " ".join(shown.split())


def test_reads_that_are_not_marked_reach_the_device():
    """Linux counts the bytes that a process has fetched from storage, and adds them to its parent's."""
    script = '"$@" >/dev/null && grep ^read_bytes /proc/$$/io'
    reads = ["--set=io.layouts=contiguous", "--set=io.operations=read", "--set=repetitions=5", "--out=r"]
    fetched = int(run("-c", script, "sh", *command(*IO, *SMALL, *reads), program="sh").stdout.split()[1])
    cases = medians("r")
    assert len(cases) == 3
    assert fetched >= sum(8 * case["n"] * 5 for case in cases if case["workload"] == "contiguous")


def test_a_signal_removes_the_files():
    Path("fast").mkdir()
    job = subprocess.Popen(command(*IO, *SMALL, "--set=io.folder=fast", "--set=repetitions=1000"))
    try:
        wait_for(lambda: list(Path("fast").glob("*/*.h5")))
    finally:
        job.terminate()
    assert job.wait() == -signal.SIGTERM and not os.listdir("fast")


@pytest.mark.parametrize(
    "setting, message",
    [("folder=absent", "cannot make a folder in absent"), ("layouts=striped", "not 'striped'")],
)
def test_refusals(setting, message):
    assert message in error(*IO, *SMALL, f"--set=io.{setting}")

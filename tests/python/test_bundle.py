"""The bundle's trial, rehearsed with the OpenMP build."""

import os
import re
import shutil
import signal
import subprocess
import tarfile
import tomllib
from pathlib import Path

import pytest

from support import BUILD, QUICK, ROOT, error, medians, run, wait_for

# It uses the build folder, as the install does, and needs conda-forge where Python is older than 3.12.
pytestmark = [pytest.mark.xdist_group("install"), pytest.mark.packaging]
SMALL = [
    "--set=distributions.sizes=1e5",
    "--set=distributions.variants=tuned,python,numpy,ceiling",
    "--set=axes.sizes=1e4",
    "--set=axes.rows=10",
    "--set=axes.variants=tuned",
    *QUICK,
]


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    file = tmp_path_factory.mktemp("bundle") / "bundle.tar.gz"
    run(BUILD.name, file, program=ROOT / "scripts/bundle", timeout=900)
    return file


@pytest.fixture(autouse=True)
def _unpacked(archive, _in_own_folder, monkeypatch):
    shutil.unpack_archive(archive)
    newer = Path(os.environ.get("METRIKOS_DEPS", ROOT / "build/deps"), "python3.12/bin/python")
    if newer.exists():
        monkeypatch.setenv("METRIKOS_PYTHON", str(newer))
    monkeypatch.setenv("GTEST_FILTER", "ExactSum.*:Logarithm.*:Shape.*:Sort.*")


def script(path, text):
    Path(path).write_text(f"#!/bin/sh\n{text}\n")
    Path(path).chmod(0o755)


def plant(program, cases):
    """Puts a script before the program, with these cases of a `case` on its arguments."""
    real = Path("metrikos/bin", program).rename(f"metrikos/bin/real-{program}").resolve()
    script(f"metrikos/bin/{program}", f'case "$*" in {cases} esac\nexec {real} "$@"')


def outcomes(part):
    with tarfile.open(f"out/{part}.tar.gz") as packed:
        rows = packed.extractfile(f"{part}/table.txt").read().decode().splitlines()[1:]
    return {row[:36].strip(): row[37:47].strip() for row in rows}


def test_it_runs_with_the_systems_mpi_and_hdf5_hidden():
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("needs the right to make namespaces")
    hidden = """for file in $(ldd "$0" | awk '/mpi|hdf5|open-|hwloc/ { print $3 }'); do mount --bind /dev/null "$(realpath $file)"; done
        ! "$0" --version && exec metrikos/run "$@" """
    arguments = "tests", "distributions", "--out", "out", *SMALL
    printed = run("--mount", "sh", "-c", hidden, BUILD / "bin/metrikos", *arguments, program="unshare").stdout
    assert "tests: 8 of 8 steps passed" in printed and "distributions: 5 of 5 steps passed" in printed
    assert re.search(r"\d\d passed", Path("out/tests/logs/test_python_dlpack.py.log").read_text())
    variants = {case["variant"] for case in medians("out/distributions/distributions-similar")}
    assert variants == {"tuned", "python", "numpy", "ceiling"}
    assert "already has the part tests" in error("tests", "--out=out", program="metrikos/run")


def test_the_stable_module_reads_strings_of_every_width():
    check = "import metrikos; print(metrikos.levenshtein(['', 'é1', 'ж1', '😀1'], ['ж1']).ravel().tolist())"
    python = os.environ.get("METRIKOS_PYTHON", ROOT / "build/deps/venv/bin/python")
    assert (
        run("-c", check, program=python, env={"PYTHONPATH": "metrikos/python"}).stdout
        == "[0.0, 0.5, 1.0, 0.5]\n"
    )


def test_a_crash_or_a_hang_costs_only_its_own_step():
    plant("metrikos_tests", "*=ExactSum*) kill -SEGV $$ ;; *=Logarithm*) echo stuck here; exec sleep 999 ;;")
    plant("metrikos", "*data=uniform*) kill -ABRT $$ ;; *data=half-zeros*) trap '' TERM; sleep 999 ;;")
    for file in Path("metrikos/tests/python").glob("test_*.py"):
        file.write_text("def test(): assert False")
    printed = run(
        "tests", "distributions", "--out=out", "--seconds=24", *SMALL, program="metrikos/run", status=1
    ).stdout
    tests, benchmarks = outcomes("tests"), outcomes("distributions")
    assert [tests[name] for name in ("ExactSum", "Logarithm", "Shape", "Sort")] == [
        "CRASHED",
        "TIMED OUT",
        "passed",
        "passed",
    ]
    assert tests["test_python_gpu.py"] == "FAILED" and re.search("Logarithm +TIMED OUT.*stuck here", printed)
    assert list(benchmarks.values()) == ["passed", "CRASHED", "TIMED OUT", "passed", "passed"]
    assert medians("out/distributions/axes")


def test_a_job_that_the_queue_ends_is_archived():
    plant("metrikos", "*data=half-zeros*) touch hanging; exec sleep 999 ;;")
    with subprocess.Popen(["metrikos/run", "distributions", "--out=out", *SMALL]) as trial:
        wait_for(Path("hanging").exists)
        trial.send_signal(signal.SIGTERM)
    assert trial.returncode == 1
    assert list(outcomes("distributions").values()) == ["passed", "passed", "STOPPED", "NOT RUN", "NOT RUN"]


def test_on_a_gpu_it_runs_the_sanitizer_and_all_of_the_config():
    plant(
        "metrikos", 'info) printf "backend   Cuda\\ngpu       mock\\n"; exit ;; run*) echo "$*" >>runs; exit ;;'
    )
    script("compute-sanitizer", 'echo "$*" >>sanitized')
    env = {"PATH": f"{Path.cwd()}:{os.environ['PATH']}", "METRIKOS_PYTHON": "false"}
    assert "needs Python 3.12" in run("--out=out", program="metrikos/run", env=env).stdout
    assert len(Path("sanitized").read_text().splitlines()) == 6
    config, runs = tomllib.loads((ROOT / "configs/gpu.toml").read_text()), Path("runs").read_text()
    assert all("configs/gpu.toml" in line for line in runs.splitlines())
    assert set(re.findall(r"suites=(\S+)", runs)) == set(config["suites"])
    assert re.findall(r"distributions.data=(\S+)", runs) == config["distributions"]["data"]

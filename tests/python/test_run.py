"""The harness and the suites."""

import csv
import os
import re
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import FAULTY, QUICK, ROOT, command, error, medians, results_of, run, wait_for, write_h5

SMALL = """suites = ["distributions", "axes", "matrices", "logarithms", "strings", "points", "ladder", "machine"]
[distributions]
metrics = ["entropy", "cross-entropy", "kl", "js", "hellinger", "alpha", "renyi"]
sizes = [20_001]
precisions = ["f32", "f64"]
variants = ["tuned", "portable", "native", "naive", "python", "scipy", "numpy", "ceiling"]
[axes]
sizes = [20_000]
rows = [10, 2000]
[matrices]
sizes = [8000]
precisions = ["f32", "f64"]
variants = ["tuned", "python", "scipy", "numpy"]
[logarithms]
sizes = [20_000]
functions = ["log2"]
[strings]
sizes = [150]
metrics = ["jaro-winkler"]
outputs = ["matrix", "threshold", "top-k"]
min_score = 0.6
[points]
sizes = [3000]
precisions = ["f32", "f64"]
[ladder]
sizes = [600]
[machine]
stream_size = 1000
message_bytes = [8]
all_to_all_bytes = [8]
"""


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_every_suite_verifies(ranks):
    Path("all.toml").write_text(SMALL)
    printed = run("run", "all.toml", "--out=r", *QUICK, "--set=repetitions=1", ranks=ranks).stdout
    assert max(map(len, printed.splitlines())) <= 100
    cases = medians("r")
    assert len({case["suite"] for case in cases}) == 8 and all(
        case["verified"] and case["ranks"] == ranks for case in cases
    )
    assert all(case["rank_time_min"] <= case["rank_time_max"] for case in cases)
    assert all((case["imbalance"] is None) == (ranks == 1 or case["suite"] == "machine") for case in cases)
    if ranks == 1:
        assert {"python", "scipy", "rapidfuzz"} <= {case["variant"] for case in cases}
        assert {row["variant"] for row in results_of("r")["not_measured"]} <= {"corrfunc", "tuned"}


@pytest.mark.parametrize("ranks", [1, 2])
def test_joins_and_columns_verify(ranks):
    keys = "sizes=1500", "variants=tuned,python", "outputs=within-2,columns"
    small = [f"--set=strings.{key}" for key in keys]
    run("run", ROOT / "configs/joins.toml", "--out=r", *QUICK, "--set=repetitions=1", *small, ranks=ranks)
    cases = medians("r")
    assert {case["workload"] for case in cases} == {"people, within 2 edits", "people, aligned columns"}
    assert all(case["verified"] for case in cases) and len(cases) == 4 // ranks


def test_the_default_run_makes_the_comparison_table():
    printed = run("run", "--out=r", *QUICK, "--set=repetitions=1").stdout
    rows = list(csv.DictReader(Path("r/results.csv").read_text().splitlines()))
    assert list(rows[0])[:3] == ["Computation", "Array Size", "Implementation"]
    assert {row["Variant"] for row in rows if row["Source"] == "measured"} >= {
        "tuned",
        "portable",
        "native",
        "naive",
        "python",
        "scipy",
        "numpy",
        "numba",
        "ceiling",
        "cold",
    }
    published = [row for row in rows if row["Source"] == "published"]
    assert len(published) == 7 and not any(row["Speed-up"] for row in published)
    assert "swapped" in printed and "| Entropy" in Path("r/summary.md").read_text()
    measured, _, rest = re.split("Kokkos's overhead|Published elsewhere", printed)
    assert max(map(len, printed.splitlines())) <= 100 and rest.count("Not measured: ") == 1
    groups = measured.split(" f64\n")[1:]
    assert groups
    for group in groups:
        times = [float(time) for time in re.findall(r"([\d.]+) ms", group)]
        assert len(times) >= 8 and times == sorted(times)
    assert rest.split()[4:9] == ["Computation", "Array", "Size", "Implementation", "Time"]
    assert sorted(os.listdir("r")) == ["results.csv", "results.json", "summary.md"]


def test_the_users_own_data_and_an_absent_python(rng):
    write_h5("a.h5", p=rng.random(999), q=np.arange(1, 1000))
    run(
        "run",
        "--out=r",
        "--set=distributions.inputs=a.h5:/p,a.h5:/q",
        *QUICK,
        env={"METRIKOS_PYTHON": "/no/python"},
    )
    assert {(case["n"], case["variant"]) for case in medians("r") if case["variant"] != "libmvec"} == {
        (999, variant)
        for variant in ("tuned", "portable", "native", "naive", "ceiling", "cold", "cold-ceiling")
    }
    assert "did not start" in results_of("r")["not_measured"][-1]["reason"]


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("variant", ["wrong", "drifts"])
def test_a_wrong_kernel_gets_no_time(variant, ranks):
    done = run(
        "run",
        "--out=r",
        f"--set=distributions.variants=tuned,{variant}",
        *QUICK,
        program=FAULTY,
        status=1,
        ranks=ranks,
    )
    assert "FAILED" in done.stdout and [case["variant"] for case in medians("r")] == ["tuned"]


def test_a_rank_that_dies_ends_the_job():
    done = run(
        "run",
        "--out=r",
        "--set=distributions.variants=dies",
        "--set=distributions.sizes=1,2",
        *QUICK,
        program=FAULTY,
        status=None,
        ranks=2,
        timeout=60,
    )
    assert done.returncode != 0 and len(medians("r")) == 1


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_keeps_what_it_measured(stop):
    sizes = ",".join(map(str, range(1, 500)))
    job = subprocess.Popen(
        command(
            "run",
            "--out=r",
            "--set=distributions.variants=tuned",
            f"--set=distributions.sizes={sizes}",
            program=FAULTY,
        )
    )
    wait_for(Path("r/summary.md").exists)
    job.send_signal(stop)
    job.wait()
    assert (
        medians("r")
        and not results_of("r")["context"]["complete"]
        and "Partial" in Path("r/summary.md").read_text()
    )


@pytest.mark.parametrize("log", ["2>/dev/full", "2>&-", "2> >(true)"])
def test_a_log_that_cannot_be_written_costs_no_result(log):
    def unlogged(*arguments, **options):
        return run("-c", f'"$@" {log}', "bash", *command(*arguments), program="bash", **options).stdout

    settings = "--set=distributions.sizes=1000", "--set=distributions.variants=tuned,numpy", *QUICK
    assert "NumPy" in unlogged("run", "--out=r", *settings) and len(medians("r")) == 4
    unlogged("check", "r", "--write-reference=a.toml")
    unlogged("compare", "r", "r")
    unlogged("compare", "r", "nothing", status=2)
    Path("a.csv").write_text(",p\nx,1\ny,1\n")  # its column of names gets a note
    noted = run("compute", "entropy", "a.csv")
    assert noted.stderr and unlogged("compute", "entropy", "a.csv") == noted.stdout


def limited_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))


def test_a_full_disk_leaves_earlier_results_whole():
    sizes = "--set=distributions.sizes=1,2,3,4,5,6,7,8,9"
    assert "cannot write" in error(
        "run",
        "--out=r",
        "--set=distributions.variants=tuned",
        sizes,
        *QUICK,
        program=FAULTY,
        preexec_fn=limited_files,
    )
    assert 1 <= len(medians("r")) < 9
    assert "cannot write" in error("generate", "points", "--size=1e5", "--out=a.h5", preexec_fn=limited_files)
    assert os.listdir() == ["r"]


def test_a_killed_output_does_not_look_finished():
    job = subprocess.Popen(command("generate", "distributions", "--size=2e8", "--out=a.h5"))
    wait_for(os.listdir)
    job.kill()
    job.wait()
    assert all(name.startswith(".") and name.endswith(".partial") for name in os.listdir())


@pytest.mark.parametrize(
    "argument, words",
    [
        ("--set=distributions.size=5", "unknown key"),
        ("--set=distributions.sizes=1e14", "memory"),
        ("--set=suites=string", "strings"),
        ("--set=suites=\x1b[2J", "\\u001b"),
        ("--isa=mmx", "scalar"),
        ("--benchmark_enable_random_interleaving=true", "interleaving"),
        ("--out=.", "exists"),
    ],
)
def test_bad_usage(argument, words):
    assert words in error("run", argument)


@pytest.mark.parametrize(
    "config",
    [path for path in sorted(ROOT.glob("configs/*.toml")) if "study" not in path.name],
    ids=lambda path: path.name,
)
def test_shipped_configs_are_valid(config):
    assert run("run", config, "--check").stderr == ""


def test_list_and_info():
    assert "pair-counts" in run("list").stdout and "[ladder]" in run("list").stdout
    assert "scalar" in run("info").stdout and "advise" in run("--help").stdout

"""The distributed drivers on 64 simulated ranks. These tests count messages and bytes, and never compare times."""

import csv
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support import BUILD, ROOT, close_pairs, medians, results_of, run

MODULE = BUILD / "bin/metrikos_simulated_ranks.so"
pytestmark = pytest.mark.skipif(not MODULE.exists(), reason="needs SimGrid and a build for the CPU")


def simulate(*arguments, status=0):
    environment = {"METRIKOS_BUILD": str(BUILD)}
    return run(*arguments, program=ROOT / "scripts/simulate", env=environment, status=status)


def traffic(suite, *options):
    """For 16 and then 64 ranks, the counts of the suite's last case."""
    simulate(suite, "--ranks=16,64", "--repetitions=1", "--out=out", *options)
    cases = [medians(folder)[-1] for folder in Path("out").iterdir()]
    cases.sort(key=lambda case: case["ranks"])
    assert [(case["ranks"], case["verified"]) for case in cases] == [(16, True), (64, True)]
    return [{heading.split()[0].lower(): int(text) for heading, text in c["details"].items()} for c in cases]


def test_a_divergence_takes_two_collectives_and_a_few_bytes_for_each_rank():
    few, many = traffic("distributions", "--size=20000")
    assert few["collectives"] == many["collectives"] == 2 and many["messages"] == 0
    assert 0 < many["bytes"] - few["bytes"] <= 16 * (64 - 16)


@pytest.mark.parametrize("data", ["uniform", "clustered"])
def test_pair_counts_talk_to_neighbours_take_few_collectives_and_share_the_work(data):
    few, many = traffic("points", "--size=2000", f"--data={data}")
    # A sketch and a halo for each of about 26 neighbours, three steps each for samples and points, and a scan.
    assert 2 * 18 < many["messages"] <= 2 * 26 + 2 * 3 * 10 + 6
    assert many["bytes"] <= 6 / 4 * few["bytes"]
    for counts in few, many:
        assert counts["collectives"] <= 25 and 100 <= counts["work"] <= 115


def test_a_rank_gets_half_of_the_strings_when_there_are_four_times_the_ranks():
    few, many = traffic("strings", "--size=8000", "--scaling=strong")
    assert 0.45 < many["bytes"] / few["bytes"] < 0.6
    assert many["messages"] <= 4 * 2 * 8 + 2 * 6  # exchanges along a grid of 8 by 8, and two scans
    assert many["collectives"] == few["collectives"]


def test_a_rank_gets_a_quarter_of_the_signatures_when_there_are_four_times_the_ranks():
    few, many = traffic("joins", "--size=60000", "--scaling=strong")
    assert 0.24 < many["bytes"] / few["bytes"] < 0.35
    assert many["messages"] <= 8 * 2 * 2 * 8 + 4 * 6  # exchanges along a grid of 8 by 8, and the scans


def test_every_call_that_communicates_is_counted():
    local = "Abort|Comm_(dup|free|rank|size|test_inter)|Finalized?|Init|Initialized|Op_.*|Type_.*|Wtime"
    symbols = subprocess.check_output(["nm", "-Du", MODULE], text=True)
    uncounted = re.findall(r"\bMPI_([A-Z][a-z]\w*)", symbols)
    assert "Init" in uncounted and [name for name in uncounted if not re.fullmatch(local, name)] == []


def test_results_are_marked_and_reported_apart():
    Path("my site.toml").write_text("latency_us = 500\nbandwidth_gb_s = 2\n")
    arguments = ["distributions", "--ranks=2,6", "--ranks-per-node=2", "--machine=my site.toml", "--size=1e4"]
    simulate(*arguments, "--out=my runs")
    folder = Path("my runs/simulated-distributions-weak-10000-r6")
    assert results_of(folder)["context"]["simulated"]["nodes"] == 3
    assert medians(folder)[0]["real_time"] > 2 * 0.5  # the two links of one message, however fast the processor
    assert all("simulated" in (folder / name).read_text() for name in ("summary.md", "results.csv"))
    run("report", "my runs", "--out=report")
    rows = list(csv.DictReader(Path("report/simulated.csv").read_text().splitlines()))
    assert [row["Ranks"] for row in rows] == ["2", "6"] * 2 and rows[0]["Computation"].startswith("Simulated")
    assert not Path("report/scaling.csv").exists()
    assert "exists" in simulate(*arguments, "--out=my runs", status=2).stderr


def test_a_periodic_input_is_tiled_for_any_number_of_ranks(rng):
    points = np.round(rng.random((300, 3)) * 12 * 1024) / 1024  # so that no copy is rounded
    np.save("my points.npy", points)
    simulate("points", "--input=my points.npy", "--box=12", "--bins=0,1,3", "--ranks=2,7", "--out=out")
    simulate("points", "--data=clustered", "--size=500", "--ranks=2", "--repetitions=1", "--out=out")
    pairs = sum(close_pairs(points, [0, 1, 3], 12))
    for ranks in (2, 7):
        (case,) = medians(f"out/simulated-points-my points-weak-300-r{ranks}")
        assert case["n"] == 300 * ranks and 1 <= case["imbalance"] <= ranks
        assert case["items_per_second"] * case["real_time"] / 1e3 == pytest.approx(ranks * pairs)
    run("report", "out", "--sections=simulated", "--formats=csv", "--out=report")
    rows = list(csv.DictReader(Path("report/simulated.csv").read_text().splitlines()))
    assert len({row["Computation"] for row in rows}) == 2 and all(row["Imbalance"] for row in rows)


@pytest.mark.parametrize(
    ("suite", "inputs", "sizes"),
    [
        ("strings", ["a.txt", "b.txt"], [90]),
        ("joins", ["b.txt"], [3]),
        ("distributions", ["p.npy"], [20000]),
        ("distributions", ["p.npy", "q.npy"], [20000, 20000]),
    ],
)
def test_other_inputs_are_split_over_the_ranks(rng, suite, inputs, sizes):
    Path("a.txt").write_text("".join(f"Zoë 東京 {k}\n" for k in range(90)), encoding="utf-8")
    Path("b.txt").write_text("Zoë 東京 2\nZoe 東京 2\nAnn\n", encoding="utf-8")
    np.save("p.npy", rng.random(20000)), np.save("q.npy", rng.random(20000))
    simulate(suite, *(f"--input={name}" for name in inputs), "--ranks=4", "--repetitions=1", "--out=out")
    (folder,) = Path("out").glob("*-strong-*")
    assert [case["n"] for case in medians(folder)] == sizes


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("points --input=a.npy --scaling=weak", "open space cannot be tiled"),
        ("points --input=a.npy --box=30", "half"),
        ("points --input=absent.npy", "absent.npy"),
        ("strings --input=a.npy --scaling=weak", "cannot be tiled"),
        ("points --data=words", "takes uniform, clustered, lattice"),
    ],
)
def test_an_unfit_input_gets_one_message(words, message):
    np.save("a.npy", np.zeros((5, 3)))
    (line,) = simulate(*words.split(), "--out=out", status=2).stderr.splitlines()
    assert message in line and not Path("out").exists()


@pytest.mark.parametrize(
    ("option", "message"),
    [("--size=1e12", "GB"), ("--ranks=5000", "at most 4096"), ("--machine=site.toml", "latency_us")],
)
def test_what_cannot_run_is_refused_before_anything_is_written(option, message):
    Path("site.toml").write_text("cores_per_node = 4\n")
    assert message in simulate("points", option, "--out=out", status=2).stderr and not Path("out").exists()

"""Steady figures, soak tests, slow hosts, the machine suite and the peers' cores."""

import csv
import importlib.util
import os
import signal
import statistics
import subprocess
from pathlib import Path

import pytest

from support import FAULTY, QUICK, command, error, medians, results_of, run, wait_for

SHORT = "--set=min_time=0.001"


def faulty(variant, *arguments, out="r", **options):
    return run(
        "run", f"--out={out}", f"--set=distributions.variants={variant}", *arguments, program=FAULTY, **options
    )


def rounds_of(folder, variant):
    entries = results_of(folder)["benchmarks"]
    return [e for e in entries if e["run_type"] == "iteration" and e["variant"] == variant]


def rows_of(folder):
    return list(csv.DictReader(Path(folder, "results.csv").read_text().splitlines()))


@pytest.mark.parametrize("ranks", [1, 2])
def test_only_an_unsteady_case_gets_more_rounds_and_it_is_marked(ranks):
    """These cases report their own times, so the machine's noise does not matter."""
    printed = faulty("even,uneven,wobbles", "--set=iterations=1", "--set=max_time=1", ranks=ranks).stdout
    even, uneven, wobbles = medians("r")
    assert (even["noisy"], even["repetitions"]) == (False, 7) and uneven["noisy"] and uneven["repetitions"] > 7
    assert uneven["real_time_low"] < uneven["real_time_high"] and ("noisy" in printed or uneven["busy"])
    assert wobbles["repetitions"] > 7 and "1.00-1.00" in printed
    assert [row["Noisy"] for row in rows_of("r")] == ["false", "true", "false"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_busy_machine_is_reported(ranks):
    hogs = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(3)]
    try:
        done = faulty(
            "tuned", "--set=iterations=1", "--set=distributions.seconds=0.2", "--set=max_time=0", ranks=ranks
        )
    finally:
        for hog in hogs:
            hog.kill()
    (case,) = medians("r")
    assert case["busy"] and case["foreign_cpus"] > 0.2 and rows_of("r")[0]["Busy"] == "true"
    assert "the machine was busy" in done.stderr and "Warning: busy" in done.stdout
    assert "B was timed on a busy machine" in run("compare", "r", "r").stdout


def test_googles_flags_give_exact_counts():
    faulty("uneven", "--benchmark_repetitions=8", "--benchmark_min_time=100x")
    assert [entry["iterations"] for entry in rounds_of("r", "uneven")] == [100] * 8


def test_the_fastest_ceiling_is_kept_and_a_share_above_it_is_flagged():
    printed = faulty("even,ceiling", *QUICK).stdout
    even, ceiling = medians("r")
    assert ceiling["implementation"] == "2 ms" and even["ceiling_fraction"] == pytest.approx(2)
    assert even["over_ceiling"] and "200% (!)" in printed and rows_of("r")[0]["Note"] == "over the ceiling"


def test_warm_and_cold_shares_come_from_their_own_paired_rounds():
    variants = "--set=distributions.variants=tuned,ceiling,cold,cold-ceiling"
    run(
        "run",
        "--out=r",
        variants,
        "--set=distributions.sizes=1001",
        "--set=distributions.metrics=kl",
        SHORT,
        "--set=repetitions=7",
    )
    cases = {case["variant"]: case for case in medians("r")}
    for own, ceiling in (("tuned", "ceiling"), ("cold", "cold-ceiling")):
        pairs = zip(rounds_of("r", own), rounds_of("r", ceiling), strict=True)
        shares = [bound["real_time"] / mine["real_time"] for mine, bound in pairs]
        figures = [cases[own][f"ceiling_fraction{end}"] for end in ("_low", "", "_high")]
        assert figures == pytest.approx([min(shares), statistics.median(shares), max(shares)])
    assert cases["ceiling"]["fits_in_cache"] and not cases["cold-ceiling"]["fits_in_cache"]


def test_a_soak_test_lasts_and_catches_a_value_that_is_wrong_for_a_while():
    faulty("tuned,lapses", *QUICK, "--set=iterations=300", out="plain")
    printed = faulty("tuned,lapses", "--duration=1s", SHORT, "--set=distributions.sizes=1,2", status=1).stdout
    assert "FAILED" in printed and "Speed against time" in printed
    cases = medians("r")
    assert [case["variant"] for case in cases] == ["tuned"] * 2 and all(c["verifications"] > 2 for c in cases)
    assert results_of("r")["context"]["config"]["duration"] == 1
    assert min(entry["elapsed"] for entry in rounds_of("r", "tuned")) > 0


def test_a_stopped_soak_test_keeps_its_rounds():
    job = subprocess.Popen(
        command("run", "--out=r", "--set=distributions.variants=tuned", "--duration=1m", program=FAULTY)
    )
    wait_for(Path("r/summary.md").exists)
    job.send_signal(signal.SIGKILL)
    job.wait()
    assert rounds_of("r", "tuned") and "partial" in run("check", "r", status=1).stdout


@pytest.mark.parametrize(
    "argument, words",
    [
        ("--duration=soon", "30m"),
        ("--duration=-5", "duration must"),
        ("--benchmark_min_time=1.5x", "whole"),
        ("--set=machine.tests=stream", "triad"),
        ("--set=machine.stream_size=-1", "stream_size"),
    ],
)
def test_bad_settings(argument, words):
    assert words in error("run", "--set=suites=machine", argument)


def test_the_machine_suite_tries_every_pair_and_speaks_in_its_own_units():
    sizes = [
        "--set=machine.stream_size=1001",
        "--set=machine.message_bytes=9,70000",
        "--set=machine.all_to_all_bytes=9",
    ]
    printed = run("run", "--out=r", "--set=suites=machine", *sizes, *QUICK, ranks=3).stdout
    cases = {case["metric"]: case for case in medians("r")}
    assert sorted(link["ranks"] for link in cases["ping-pong"]["links"]) == [[0, 1], [0, 2], [1, 2]]
    moved = {
        name: round(case["bytes_per_second"] * case["real_time"] / 1e3)
        for name, case in cases.items()
        if case["bytes_per_second"]
    }
    assert moved == {
        "copy": 16 * 3003,
        "triad": 24 * 3003,
        "ping-pong": 70000,
        "all-reduce": 70000,
        "all-to-all": 6 * 9,
        "message": 21 * 70000,
    }
    assert all(words in printed for words in ("µs", "GB/s", "GFLOP/s", "21 swaps")) and " ms" not in printed
    context, row = results_of("r")["context"], rows_of("r")[0]
    assert [row[key] for key in ("Host", "Date", "Ranks", "Threads")] == [
        context["host_name"],
        context["date"],
        "3",
        "1",
    ]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_binding_openmp_takes_no_core_from_another_peer():
    variants = "--set=strings.variants=python,rapidfuzz"
    run(
        "run",
        "--out=r",
        "--set=suites=strings",
        variants,
        "--set=strings.sizes=100",
        *QUICK,
        env={"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads"},
    )
    assert {case["cores_allowed"] for case in medians("r")} == {len(os.sched_getaffinity(0))}
    assert all(case["cores_used"] > 0 for case in medians("r"))


def test_published_rows_need_a_measured_peer():
    run("run", "--out=r", "--set=distributions.variants=tuned", "--set=distributions.metrics=entropy", *QUICK)
    assert medians("r")[0]["n"] == 10_000_000 and not results_of("r")["published"]


@pytest.mark.skipif(not importlib.util.find_spec("entropy-gpu"), reason="needs scripts/setup --peers")
def test_entropy_gpu_is_right_on_one_input_after_another():
    settings = ["variants=entropy-gpu", "sizes=1000,5000", "data=uniform,half-zeros"]
    run("run", "--out=r", *(f"--set=distributions.{each}" for each in settings), *QUICK)
    assert len(medians("r")) == 4 and all(
        "zero weight" in row["reason"] for row in results_of("r")["not_measured"]
    )

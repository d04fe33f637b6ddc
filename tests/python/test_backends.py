"""The portable kernels and their native twins, Kokkos's overhead, sweeps, and performance portability."""

import csv
import json
import os
from pathlib import Path

import h5py
import pytest

from made_results import ENTROPY, made_run, make_wrong
from metrikos.tools.report.divergence import distance
from support import FAULTY, ROOT, error, medians, results_of, run, write_h5

ONCE = ["--set=repetitions=1", "--set=iterations=1", "--set=generate_in=memory"]
DIVERGENCES = "metrics=entropy,cross-entropy,kl,js,hellinger,alpha,renyi"
LAUNCHES = pytest.mark.parametrize("ranks, isa", [(1, "best"), (1, "avx2"), (1, "scalar"), (3, "best")])


def verify(suite, *settings, ranks=1, isa="best", out="r"):
    """The harness holds each case to the suite's plain definition, and exits with 1 if any differs."""
    if isa not in ("best", *run("info").stdout.replace(",", " ").split()):
        isa = "best"
    keys = [f"--set={suite}.{each}" for each in ("variants=portable,native", "team_size=0,2", *settings)]
    run("run", f"--out={out}", f"--set=suites={suite}", f"--isa={isa}", *keys, *ONCE, ranks=ranks)
    cases = medians(out)
    twins = [[c for c in cases if c["variant"] == own and "tuning" not in c] for own in ("portable", "native")]
    assert len(twins[0]) == len(twins[1]) and all(case["overhead"] > 0 for case in twins[0])
    return len(twins[0])


def rows_of(file):
    return list(csv.DictReader(Path(file).read_text().splitlines()))


@LAUNCHES
def test_the_divergences_are_right_on_hard_data(ranks, isa):
    data = "data=half-zeros,similar,equal,infinite"
    assert (
        verify("distributions", DIVERGENCES, data, "sizes=17001", "precisions=f32,f64", ranks=ranks, isa=isa)
        == 56
    )


@pytest.mark.parametrize("alpha", [0.3, 2.5])
def test_the_divergences_take_zeros_and_subnormals_from_a_file(alpha, rng):
    p, q = rng.random((2, 500))
    p[:20], q[10:20], p[20:30], q[20:30] = 0, 0, 1e-310, 1e-312
    write_h5("a.h5", p=p, q=q)
    assert verify("distributions", DIVERGENCES, "inputs=a.h5:/p,a.h5:/q", f"alpha={alpha}") == 7


@LAUNCHES
def test_the_divergences_are_right_along_any_axis(ranks, isa):
    shapes = (
        "sizes=80003",
        "rows=1,3,131,300",
    )  # one slice, a few long ones with a ragged end, and many short ones
    assert verify("axes", "metrics=js,renyi", *shapes, ranks=ranks, isa=isa) == 14


@pytest.mark.parametrize(
    "letters, ranks, isa", [(2, 1, "best"), (5, 3, "best"), (5, 1, "scalar"), (9000, 1, "avx2")]
)
def test_the_scores_are_right_at_every_length(letters, ranks, isa, rng):
    def word(length):
        return "".join(chr(0x4E00 + k) for k in rng.integers(0, letters, length))

    def altered(text):
        at = rng.integers(0, len(text) + 1)
        return (
            word(rng.integers(0, 3)) + text[:at] + text[at : at + 2][::-1] + text[at + 2 + rng.integers(0, 2) :]
        )

    a = [word(length) for length in (0, 1, 2, 3, 4, 7, 8, 20, 63, 64, 65, 127, 128, 129, 200) * 2]
    with h5py.File("a.h5", "w") as file:
        file["a"], file["b"] = a, [*map(altered, a), "", a[5]]
    settings = "metrics=jaro,jaro-winkler,levenshtein,indel,osa", "inputs=a.h5:/a,a.h5:/b", "precisions=f64"
    assert verify("strings", *settings, "min_score=0.75", ranks=ranks, isa=isa) == 10


def test_short_slices_in_f32_are_right_and_hopeless_ones_are_skipped():
    shapes = "sizes=200000", "precisions=f32"
    assert verify("axes", DIVERGENCES, *shapes, "rows=2", "alpha=10") == 14
    assert verify("axes", "metrics=kl,renyi", *shapes, "rows=1", "alpha=50", out="b") == 1


def test_a_table_that_is_too_large_for_scratch_is_skipped_on_every_rank():
    with h5py.File("a.h5", "w") as file:
        file["a"], file["b"] = ["a", "".join(chr(0x4E00 + k % 6000) for k in range(30000))], ["a", "b"]
    settings = "variants=portable,native", "inputs=a.h5:/a,a.h5:/b", "outputs=matrix"
    done = run(
        "run", "--out=r", "--set=suites=strings", *(f"--set=strings.{s}" for s in settings), *ONCE, ranks=2
    )
    assert [case["variant"] for case in medians("r")] == ["native"] and "more scratch" in " ".join(
        done.stdout.split()
    )


def test_a_search_makes_room_for_all_its_matches():
    assert verify("strings", "sizes=100", "data=words", "outputs=threshold", "min_score=0") == 1


@LAUNCHES
@pytest.mark.parametrize("box, norm", [(0, "l2"), (20, "l2"), (20, "l1"), (0, "max")])
def test_the_pair_counts_are_exact_with_any_grid(box, norm, ranks, isa, rng):
    flat = rng.random((700, 3)) * [20, 20, 0]
    flat[:4] = [[-1e5, 3, 0], [-1e5, 4, 0], [5, 5, 1e5], [5, 6, 1e5]]  # strays, outside the grid
    write_h5("a.h5", lattice=rng.integers(0, 20, (1100, 3)) * 1.0, flat=flat)
    bins = (
        'bins=["lin:0:10:5", "log:0.5:3:7", "lin:0:7:9000"]'  # from 3 cells a side to 13; too many for scratch
    )
    settings = "inputs=a.h5:/lattice,a.h5:/flat", f"box={box}", f"norm={norm}", "binnings=plain,weighted", bins
    assert verify("points", *settings, ranks=ranks, isa=isa) == 12


def test_the_libmvec_loop_is_right_on_hard_data():
    settings = "variants=libmvec", "data=half-zeros,equal,infinite", "sizes=9001", "precisions=f32,f64"
    run("run", "--out=r", *(f"--set=distributions.{each}" for each in settings), *ONCE)
    assert len(medians("r") + results_of("r")["not_measured"]) == 12


def faulty(*settings, out="r", **options):
    keys = [f"--set=distributions.{each}" for each in settings]
    return run(
        "run", f"--out={out}", *keys, "--set=iterations=1", "--set=repetitions=7", program=FAULTY, **options
    ).stdout


@pytest.mark.parametrize("planted", [1, 1.1])
def test_a_planted_overhead_is_found_through_drift_and_equal_code_raises_no_alarm(planted):
    """These twins report their own times, which drift together by up to a half."""
    printed = faulty("variants=portable,native", f"overhead={planted}")
    portable, native = medians("r")
    assert [portable[f"overhead{end}"] for end in ("_low", "", "_high")] == pytest.approx([planted] * 3)
    assert portable["real_time_high"] > 1.3 * portable["real_time_low"] and "overhead" not in native
    assert ("slower" in printed) == (planted > 1) or portable["busy"]
    run("report", "r", "--sections=overhead", "--formats=csv", "--out=out")
    assert float(rows_of("out/overhead.csv")[0]["Overhead"]) == planted


def test_a_users_parameter_is_swept_and_the_best_is_compared():
    printed = faulty("variants=tiled", "tile=8,16,32,128", out="a")
    assert [(case["run_name"].split("/f64/1")[1], case["parameters"]) for case in medians("a")] == [
        ("", {"tile": 8}),
        ("/tile:16", {"tile": 16}),
        ("/tile:32", {"tile": 32}),
    ]
    assert "Skipped tiled, tile:128: a tile has at most 64 rows" in printed
    faulty("variants=tiled", "tile=8,32", out="b")
    run("compare", "b", "a", "--json=out.json")
    assert [case["verdict"] for case in json.loads(Path("out.json").read_text())["cases"]] == [
        "same",
        "same",
        "only in B",
    ]
    run("report", "a", "b", "--label=A", "--label=B", "--formats=csv,svg", "--out=out")
    assert [row["Parameters"] for row in rows_of("out/tuning.csv") if row["Best"]] == ["tile 16", "tile 8"]
    assert [float(row["Time (ms)"]) for row in rows_of("out/backends.csv")] == [1, 9]
    assert len(list(Path("out").glob("tuning-*.svg"))) == 2


def test_an_impossible_team_is_skipped_with_its_reason():
    settings = "variants=portable", "sizes=100", "metrics=kl", "team_size=0,1,4096", "vector_length=0,3"
    run("run", "--out=r", *(f"--set=distributions.{each}" for each in settings), *ONCE)
    assert [case["parameters"]["team_size"] for case in medians("r")] == [0, 1]
    reasons = " ".join(case["reason"] for case in results_of("r")["not_measured"])
    assert f"{os.environ['OMP_NUM_THREADS']} thread(s)" in reasons and "power of two" in reasons
    assert "whole numbers" in error("run", "--set=distributions.team_size=1.5", "--check")


def test_portability_is_application_efficiency_on_each_platform():
    def with_portable(factor, then=lambda results: None):
        def change(results):
            results["benchmarks"] += [
                entry
                | {
                    "variant": "portable",
                    "implementation": "Kokkos, portable",
                    "run_name": "p",
                    "real_time": factor * entry["real_time"],
                }
                for entry in results["benchmarks"]
            ]
            then(results)

        return {"keep": lambda entry: entry["run_name"] == ENTROPY, "change": change}

    made_run("cpu", **with_portable(4))
    made_run("gpu", factor=1 / 50, gpu="G", backend="CUDA", **with_portable(2))
    made_run("wrong", gpu="H", backend="HIP", **with_portable(1, make_wrong))
    run("report", "cpu", "gpu", "--label=CPU", "--label=GPU", "--sections=portability", "--out=two")
    assert [list(row.values())[1:] for row in rows_of("two/portability.csv")] == [
        ["tuned", "1", "1", "1"],
        ["portable", "0.25", "0.5", "0.333333"],
    ]
    assert list(rows_of("two/portability.csv")[0]) == ["Workload", "Variant", "CPU", "GPU", "Portability"]
    assert Path("two/portability-cascade-distributions.pdf").exists()
    run("report", "cpu", "gpu", "wrong", "--sections=portability,backends", "--formats=csv", "--out=three")
    assert [row["Portability"] for row in rows_of("three/portability.csv")] == ["0", "0.428571"]
    assert "wrong value" in [row["Note"] for row in rows_of("three/backends.csv")]


def test_code_divergence_comes_from_the_builds_own_lines():
    assert distance({"all": 60, "cpu": 10, "gpu": 25, "cuda": 5, "hip": 5}, "CPU", "CUDA") == pytest.approx(0.4)
    settings = "variants=tuned,portable,native", "sizes=100", "metrics=kl"
    run("run", "--out=r", *(f"--set=distributions.{each}" for each in settings), *ONCE)
    run("report", "r", "--sections=divergence", "--formats=csv", "--out=out")
    rows = {row["Variant"]: row for row in rows_of("out/divergence.csv")}
    assert float(rows["portable"]["Divergence"]) == 0 == float(rows["tuned"]["CUDA and HIP"])
    assert 0 < float(rows["native"]["CUDA and HIP"]) < float(rows["native"]["CPU and CUDA"])


def test_no_portable_kernel_asks_for_its_back_end():
    files = [*ROOT.glob("suites/*/portable.cpp"), ROOT / "suites/launch/teams.hpp"]
    files += [
        *ROOT.glob("suites/*/job.hpp"),
        *(next(ROOT.glob(f"suites/*/{n}.hpp")) for n in ("terms", "bit_parallel", "cell_list")),
    ]
    assert len(files) == 10 and not [
        f for f in files for word in ("#if", "on_gpu", "hwy", "__builtin") if word in f.read_text()
    ]

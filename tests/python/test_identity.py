"""Times are pooled only for one workload and platform, and divided only for one workload."""

import csv
import json
import re
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

from made_results import ENTROPY, made_run
from metrikos.tools import workloads
from metrikos.tools.results import load
from support import FAULTY, QUICK, ROOT, error, medians, results_of, run, write_h5

POINTS = ["--set=suites=points", "--set=points.variants=tuned", "--set=points.sizes=500", *QUICK]


def cases_of(*sides, status=0):
    run("compare", *sides, "--json=out.json", status=status)
    return json.loads(Path("out.json").read_text())["cases"]


def report_rows(section, *folders):
    run("report", *folders, f"--sections={section}", "--formats=csv", f"--out={section}")
    return [
        row for file in Path(section).glob("*.csv") for row in csv.DictReader(file.read_text().splitlines())
    ]


def configured(**keys):
    """For made_run()."""
    return lambda results: results["context"]["config"]["distributions"].update(keys)


def test_datasets_and_bins_with_one_description_get_names_of_their_own(rng):
    write_h5("same.h5", clustered=rng.normal(50, 5, (500, 3)), uniform=100 * rng.random((500, 3)))
    inputs, bins = "same.h5:/clustered,same.h5:/uniform", "lin:0:20:10,log:0.1:20:10"
    run("run", "--out=a", *POINTS, f"--set=points.inputs={inputs}", f"--set=points.bins={bins}")
    assert len({case["run_name"] for case in medians("a")}) == 4
    stored = ROOT / "tests/fixtures/v1/same-names"  # the same from release 0.1, which gave all four one name
    cases = cases_of(stored, stored)
    assert [case["time"] for case in cases] == pytest.approx([case["real_time"] for case in medians(stored)])
    assert "bins log:0.1:20:10" in cases[3]["case"] and "input same.h5:/uniform" in cases[3]["case"]
    assert [case["work"] for case in load(stored)[0].cases] == [
        case["work"].without("checksum") for case in load(Path("a"))[0].cases
    ]


def test_each_spread_of_points_is_its_own_work():
    near = [*POINTS, "--set=points.bins=log:0.1:10:10"]
    run("run", "--out=a", *near)
    run("run", "--out=b", *near, "--set=points.data=uniform,clustered,lattice")
    (default,), cases = medians("a"), medians("b")
    assert [case["workload"] for case in cases] == [
        prefix + default["workload"] for prefix in ("", "clustered, ", "lattice, ")
    ]
    assert all(case["verified"] for case in cases)
    (first,), (second,) = load(Path("a")), load(Path("b"))
    assert {case["work"] for case in first.cases} < {case["work"] for case in second.cases}
    assert len({case["work"] for case in second.cases}) == 3
    assert "uniform, clustered and lattice" in error("run", "--out=c", *POINTS, "--set=points.data=grid")


def test_another_density_is_different_work():
    run("run", "--out=a", *POINTS, "--set=points.density=0.001")
    run("run", "--out=b", *POINTS, "--set=points.density=0.002", "--isa=scalar")
    (case,) = cases_of("a", "b", status=1)
    assert (case["verdict"], case["ratio"]) == ("different work", None) and "density 0.002" in case["differs"]
    assert report_rows("backends", "a", "b") == []
    assert {row["Computation"].split(", ")[-1] for row in report_rows("comparison", "a", "b")} == {
        "density 0.001",
        "density 0.002",
    }
    run("run", "--out=c", *POINTS, "--set=points.density=0.002")
    run("check", "a", "--write-reference=a.toml")
    assert (
        "different work: density 0.002, not density 0.001"
        in run("check", "c", "--reference=a.toml", status=1).stdout
    )
    run("check", "a", "c", "--write-reference=both.toml")
    assert "PASSED: 2 " in run("check", "a", "c", "--reference=both.toml").stdout


@pytest.mark.parametrize("suite", ["distributions", "strings", "points"])
def test_an_input_is_known_by_its_contents(suite, rng):
    def measure(out, file, **options):
        more = ["--set=distributions.metrics=entropy", "--set=strings.outputs=matrix"]
        settings = f"--set=suites={suite}", f"--set={suite}.variants=tuned", f"--set={suite}.inputs={file}"
        run("run", f"--out={out}", *settings, *more, *QUICK, **options)

    def write():
        np.savetxt("a.txt", rng.random((99, 3 if suite == "points" else 1)))

    write()
    measure("a", "a.txt")
    measure("moved", shutil.copy("a.txt", "b.txt"), ranks=2)
    write()
    measure("changed", "a.txt")
    assert [bool(case["ratio"]) for case in cases_of("a", "moved", "changed", status=1)] == [True, False]
    run("check", "a", "--write-reference=a.toml")
    measure("renamed", "b.txt")
    assert "missing" not in run("check", "renamed", "--reference=a.toml", status=None).stdout
    results = results_of("a")
    for entry in results["benchmarks"]:  # as release 0.1 wrote it
        del entry["input_checksum"]
    Path("old.json").write_text(json.dumps(results))
    assert cases_of("old.json", "a")[0]["ratio"] == 1


def test_commas_part_an_inputs_columns_unless_a_file_follows(rng):
    np.savetxt("cat.csv", rng.random((50, 4)), delimiter=",", header="w,x,y,z", comments="")
    np.save("b.npy", rng.random((60, 3)))
    run("run", "--out=a", *POINTS, "--set=points.inputs=b.npy,cat.csv:x,y,z,cat.csv:w,x,y")
    assert results_of("a")["context"]["config"]["points"]["inputs"] == [
        "b.npy",
        "cat.csv:x,y,z",
        "cat.csv:w,x,y",
    ]
    assert [case["n"] for case in medians("a")] == [60, 50, 50]


def test_a_size_that_is_listed_twice_is_refused():
    settings = "--set=distributions.variants=even", "--set=distributions.sizes=1,1"
    assert "two cases are named" in error("run", *settings, *QUICK, program=FAULTY)


def test_every_key_of_a_built_in_suite_is_accounted_for():
    for suite, table in tomllib.loads(run("list").stdout[run("list").stdout.index("suites = ") :]).items():
        if isinstance(table, dict):
            assert set(table) <= {
                *workloads._SUITES[suite][1].split(),
                *workloads._IN_EVERY_NAME,
                *workloads._TUNING,
            }, suite


def test_a_key_that_changes_no_work_of_a_case_does_not_part_it():
    (
        made_run("a"),
        made_run("b", change=configured(alpha=0.7, metrics=["entropy", "kl", "js"], sizes=[1e3, 1e7])),
    )
    assert {case["ratio"] for case in cases_of("a", "b")} == {1}


def test_a_users_own_key_is_no_trend():
    made_run("runs/a", change=configured(stride=1))
    made_run("runs/b", factor=5, date="2099-01-01T00:00:00Z", change=configured(stride=16))
    assert not [
        row
        for row in report_rows("trends", "runs")
        if "by log" not in row["Computation"] and "n = 1,000" in row["Computation"]
    ]
    assert {c["verdict"] for c in cases_of("runs/a", "runs/b", status=1) if c["case"] == ENTROPY} == {
        "different work"
    }


def test_a_swept_key_of_a_user_counts_by_the_cases_own_value():
    def works(values, *names):
        cases = [
            {"suite": "mine", "metric": "m", "workload": name, "precision": "f64", "n": 1} for name in names
        ]
        workloads.identify(cases, {"config": {"mine": {"tiles": values}}})
        return [case["work"]["tiles"] for case in cases]

    assert (
        works([8, 16], "tile 8", "tile 16") == ["8", "16"]
        and works([8, 16], "8 rows", "16 rows") == ["8, 16"] * 2
    )


def test_builds_and_layouts_are_divided_but_never_pooled():
    only = {"keep": lambda entry: entry["run_name"] == ENTROPY}
    made_run("runs/gcc", **only), made_run("runs/narrow", factor=2, threads=1, **only)
    made_run("runs/clang", factor=3, compiler="Clang 14", **only)
    rows = report_rows("backends", "runs")
    assert [(row["Platform"].split(", ")[-1], row["Layout"]) for row in rows] == [
        ("compiler Clang 14", "1 rank of 2 threads"),
        ("compiler GNU 12.2.0", "1 rank of 2 threads"),
    ]
    assert [row["Speed-up"] for row in report_rows("threads", "runs")] == ["1", "2"]
    assert [case["ratio"] for case in cases_of("runs", "runs")] == [1, 1, 1]
    ratios = {case["case"]: case["ratio"] for case in cases_of("runs/gcc", "runs", status=1)}
    assert [round(ratio) for name, ratio in ratios.items() if "Clang" in name] == [3]
    assert round(cases_of("runs/gcc", "runs/narrow", status=1)[0]["ratio"]) == 2


def test_a_side_of_several_builds_lacks_nothing():
    for day in "123":
        made_run(f"nightly/{day}", commit=day)
    assert {case["verdict"] for case in cases_of("nightly", "nightly/3")} <= {"same", "the machine's drift"}


def test_a_slow_build_cannot_hide_a_slow_host():
    for k in range(4):
        made_run(f"runs/n{k}", f"n{k}", factor=5, flags="-O0")
    made_run("runs/n4", "n4"), made_run("runs/n5", "n5", factor=4)
    assert re.search(r"n5 +mismatch .*flags is", run("check", "runs", status=1).stdout)
    assert "flags" in {row["Host"]: row for row in report_rows("nodes", "runs")}["n5"]["Unlike the others"]
    made_run("one/a"), made_run("one/b", flags="-O0")
    assert "differ in flags" in error("check", "one", "--write-reference=a.toml")


def test_a_suite_of_a_users_may_have_the_name_of_ours():
    for folder, alpha in (("a", 1), ("b", 50)):
        made_run(
            folder,
            program="mine",
            change=lambda r, a=alpha: r["context"]["config"].update(distributions={"alpha": a}),
        )
    assert "different work" in {case["verdict"] for case in cases_of("a", "b", status=1)}


def test_an_old_noisy_mark_gets_todays_meaning():
    folder = ROOT / "tests/fixtures/v1/same-names"
    assert [case["noisy"] for case in medians(folder)] == [True] * 4
    assert [case["noisy"] for case in load(folder)[0].cases] == [False] * 4


def test_a_trend_follows_a_build_through_its_commits():
    only = {"keep": lambda entry: entry["run_name"] == ENTROPY}
    made_run("runs/a", **only), made_run("runs/b", factor=2, commit="next", date="2099-01-01T00:00:00Z", **only)
    assert [row["Over the first"] for row in report_rows("trends", "runs")] == ["1", "2"]

"""What `run --check` finds and estimates, and inputs that are generated in memory."""

import json
import os
from pathlib import Path

import pytest

from support import QUICK, error, medians, peak_megabytes, run

ONCE = [*QUICK, "--set=repetitions=1"]


def settings(suite, *assignments):
    return [f"--set=suites={suite}", *(f"--set={suite}.{each}" for each in assignments)]


def needs_of(suite, *arguments):
    return json.loads(run("run", "--check", "--benchmark_format=json", *arguments).stdout)[suite]


@pytest.mark.parametrize(
    "suite, assignment, words",
    [
        ("distributions", "metrics=entopy", "entopy"),
        ("distributions", "data=unifrom", "unifrom"),
        ("distributions", "precisions=f16", "f16"),
        ("axes", "rows=1e9", "above the size"),
        ("matrices", "pairwise=jss", "jss"),
        ("matrices", "data=tables", "tables"),
        ("logarithms", "functions=ln", "ln"),
        ("strings", "metrics=jarro", "jarro"),
        ("strings", "outputs=top", "top-k"),
        ("strings", "min_score=90", "from 0 to 1"),
        ("points", "sizes=10", "past half the box"),
        ("points", "norm=l3", "l3"),
        ("ladder", "bins=5000", "4096"),
    ],
)
def test_a_bad_value_is_found_without_running(suite, assignment, words):
    assert words in error("run", "--check", *settings(suite, assignment))


def test_a_bad_value_of_a_later_suite_stops_the_first():
    assert "jarro" in error("run", "--set=suites=distributions,strings", "--set=strings.metrics=jarro")
    assert os.listdir() == []


@pytest.mark.parametrize(
    "suite, assignments",
    [
        ("distributions", ["sizes=2e7", "precisions=f32", "metrics=entropy"]),
        ("points", ["sizes=3e5", "bins=lin:0:4:2"]),
        ("strings", ["sizes=6000", "data=words", "outputs=matrix"]),
    ],
)
def test_estimates_of_memory_are_close(suite, assignments):
    arguments = settings(suite, "variants=tuned", *assignments)
    needs = needs_of(suite, *arguments)
    estimate = (needs["split_memory"] + needs["rank_memory"] + needs["root_memory"]) / 2**20
    peak, _ = peak_megabytes("run", "--set=generate_in=memory", *ONCE, *arguments)
    assert 0.9 * peak < estimate < 2.5 * peak


def test_the_estimate_of_disk_is_the_size_of_the_file():
    run("generate", "distributions", "--size=1e6", "--out=a.h5")
    needs = needs_of("distributions", *settings("distributions", "sizes=1e6", "data=uniform,counts"))
    assert needs["written"] == 2 * needs["disk"] == pytest.approx(2 * Path("a.h5").stat().st_size, rel=0.01)


def test_inputs_in_memory_are_those_of_the_files():
    Path("words").write_text("".join(f"word{k * k}\n" for k in range(150)))
    Path("c.toml").write_text(
        'suites = ["distributions", "points", "strings"]\n'
        '[distributions]\nsizes = 30_001\nprecisions = ["f32", "f64"]\ndata = ["uniform", "counts"]\nvariants = "tuned"\n'
        '[points]\nsizes = 3000\nprecisions = ["f32", "f64"]\nvariants = "tuned"\n'
        '[strings]\nsizes = 100\ndata = ["dictionary", "words", "names"]\ndictionary = "words"\nvariants = "tuned"\n'
    )
    for place in ("file", "memory"):
        run("run", "c.toml", f"--out={place}", f"--set=generate_in={place}", *ONCE, ranks=3)
    # A kernel's rounding error, and the number of pairs in the bins, depend on every element.
    marks = [
        [
            (case["name"], case["error"], round(case["items_per_second"] * case["real_time"] / 1e3))
            for case in medians(place)
        ]
        for place in ("file", "memory")
    ]
    assert marks[0] == marks[1] and any(own_error > 0 for _, own_error, _ in marks[0])
    assert all(case["read_time"] > 0 for case in medians("file"))
    assert all(case["read_time"] == 0 for case in medians("memory"))

"""`compute --dry-run`, against the real job. No test looks at a time, beyond its being there."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import compute, error, peak_megabytes, run, write_h5

BINS = "--bins=lin:0:0.1:20"


def forecast(*arguments, **options):
    printed = compute(*arguments, "--dry-run", **options)
    assert "value" not in printed and printed["forecast"]["seconds"] > 0
    return printed["forecast"]


def is_near(forecast, real):
    return real / 1.5 < forecast < real * 1.5


def write_names(rng, count):
    """Sorted, with repeats, and with a few keys that have most of the rows."""
    letters = rng.choice(list("abcdefgh"), (count // 2, 7))
    names = sorted("".join(letters[k]) for k in rng.integers(len(letters), size=count))
    keys = np.sort(rng.zipf(1.5, count) % 100)
    Path("a.csv").write_text("name,key\n" + "".join(f"{x},{y}\n" for x, y in zip(names, keys, strict=True)))


@pytest.fixture
def inputs(rng):
    write_names(rng, 700)
    clustered = np.vstack([rng.random((2000, 3)), rng.normal(0.5, 0.01, (2000, 3))])
    write_h5("a.h5", rows=rng.random((300, 40)), points=clustered, randoms=rng.random((5000, 3)))
    atoms = ["".join(f"Ar {x} {y} {z}\n" for x, y, z in frame) for frame in rng.random((12, 200, 3))]
    Path("a.xyz").write_text("".join(f"200\n\n{frame}" for frame in atoms))
    for k in range(5):
        write_h5(f"mock{k}.h5", points=rng.random((500, 3)))


@pytest.mark.parametrize(
    "job, out, ranks",
    [
        ("jaro a.csv:name", "o.csv", 1),
        ("jaro a.csv:name --id key", "o.h5", 3),
        ("indel a.csv:name a.csv:name --aligned", "o.csv", 1),
        ("levenshtein a.csv:name --max-edits 3 --block key", "o.h5", 1),
        ("jaro a.csv:name --top-k 3", "o.csv", 2),
        ("jaro a.csv:name --min-score 0.6", "o.parquet", 1),
        ("jaro a.csv:name --min-score 0.9 --groups", "o.csv", 1),
        ("entropy a.h5:/rows", "o.csv", 1),
        ("mutual-information a.h5:/rows", "o.h5", 1),
        ("entropy a.h5:/rows --axis 0", "o.csv", 1),
        ("kl a.h5:/rows --pairwise", "o.csv", 2),
        ("js a.h5:/rows --pairwise --top-k 4", "o.h5", 1),
        ("entropy mock*.h5:/points --axis 1 --each", "o.csv", 1),
        ("entropy a.csv:key --labels", "o.csv", 1),
        (f"pair-counts a.xyz {BINS} --box 1", "o.csv", 1),
        (f"pair-counts a.h5:/points {BINS} --mu-bins 5", "o.csv", 1),
        (f"pair-counts a.h5:/points --randoms a.h5:/randoms --jackknife 8 {BINS}", "o.h5", 2),
        (f"pair-counts mock*.h5:/points --each --randoms a.h5:/randoms {BINS}", "o.csv", 2),
    ],
)
def test_the_size_of_each_kind_of_output(inputs, job, out, ranks):
    before = set(os.listdir())
    expected = forecast(*job.split(), "--out", out, ranks=ranks)
    assert set(os.listdir()) == before
    run("compute", *job.split(), "--out", out)
    assert is_near(expected["output_bytes"], Path(out).stat().st_size)


def test_memory_and_matches_of_a_sorted_list(rng):
    write_names(rng, 30_000)
    job = "jaro", "a.csv:name", "--block=key", "--min-score=0.85", "--out=o.csv"
    expected = forecast(*job)
    assert is_near(expected["rank_bytes"], 2**20 * peak_megabytes("compute", *job)[0])
    assert is_near(expected["output_bytes"], Path("o.csv").stat().st_size) and expected["input_size"] == 30_000


def test_memory_of_pairs_of_rows(rng):
    write_h5("a.h5", rows=rng.random((2100, 8)))
    job = "kl", "a.h5:/rows", "--pairwise", "--out=o.h5"
    assert is_near(forecast(*job)["rank_bytes"], 2**20 * peak_megabytes("compute", *job)[0])


def test_weights_outside_the_sample_are_not_taken_for_none():
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("p", (2**36,), "f4", chunks=(2**16,))[2**35 + 2**20] = 1
    assert forecast("entropy", "a.h5:/p", timeout=120)["input_size"] == 2**36


def test_it_refuses_what_the_job_would_and_keeps_an_output(inputs):
    Path("o.csv").write_text("mine")
    write_h5("bad.h5", p=[1, -1, 2], points=[[0, 0, np.nan]])
    for job in [
        "jaro a.csv:name --out o.csv",
        "jaro a.csv:name --max-edits 1",
        "entropy bad.h5:/p",
        "kl a.h5:/rows a.h5:/points --pairwise",
        f"pair-counts bad.h5:/points {BINS}",
    ]:
        assert error("compute", *job.split(), "--dry-run") == error("compute", *job.split())
    printed = run("compute", "jaro", "a.csv:name", "--out=o.csv", "--force", "--dry-run").stdout
    assert [line.split()[0] for line in printed.splitlines()] == ["time", "memory", "output"]
    assert Path("o.csv").read_text() == "mine"


def test_a_study_forecasts_its_own_inputs(inputs):
    Path("machine.toml").write_text("cores_per_node = 2\n")
    Path("s.toml").write_text(
        'machine = "machine.toml"\n[run.distributions]\ninputs = ["long.h5:/p", "long.h5:/p"]\n'
        '[run.strings]\ninputs = "a.csv:name"\n[run.points]\ninputs = ["a.h5:/points"]\nbins = "lin:0:0.1:9"\n'
    )
    done = run("study", "s.toml", "--dry-run")
    assert "no forecast for entropy long.h5:/p" in done.stderr and done.stdout.count("not known") == 2
    with h5py.File("long.h5", "w") as file:
        file.create_dataset("p", (10**8,), "f4", chunks=(2**16,), fillvalue=1)
    printed = run("study", "s.toml", "--dry-run").stdout
    assert "not known" not in printed and "Memory a node: up to 1.66 GB" in printed

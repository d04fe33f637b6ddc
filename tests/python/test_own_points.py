"""Benchmarks and scaling studies on clustered points, and on the user's own points, weights and randoms."""

import csv
from pathlib import Path

import h5py
import numpy as np
import pytest

import metrikos
from support import QUICK, ROOT, close_pairs, error, medians, results_of, run

EDGES = np.linspace(0, 4, 5)
BOX = np.array([16, 8, 10])


def settings(**keys):
    keys = {"variants": "tuned", "bins": "lin:0:4:4"} | keys
    return ["--set=suites=points", *QUICK, *(f"--set=points.{key}={value}" for key, value in keys.items())]


def pairs_of(case):
    return round(case["items_per_second"] * case["real_time"] / 1e3)


def rows_of(file):
    return list(csv.DictReader(Path(file).read_text().splitlines()))


@pytest.fixture
def points(rng):
    """Some lie outside the box. They are multiples of 1/1024, so no copy is rounded."""
    own = np.round((rng.random((300, 3)) * 1.5 - 0.25) * BOX * 1024) / 1024
    np.save("own.npy", own)
    return own


def test_clustered_points_have_the_same_neighbours_at_every_size():
    def neighbours(data, side):
        run(
            "generate",
            "points",
            f"--size={side**3}",
            f"--box={side}",
            f"--data={data}",
            "--out=p.h5",
            "--force",
        )
        with h5py.File("p.h5") as file:
            return metrikos.pair_counts(file["points"][:], [0, 0.5, 2], box=side) / side**3

    small, large = neighbours("clustered", 30), neighbours("clustered", 60)
    assert small == pytest.approx(large, rel=0.1) and small[0] > 10 * neighbours("uniform", 30)[0]
    assert "is for points" in error("generate", "strings", "--size=5", "--data=lattice", "--out=s.h5")


@pytest.mark.parametrize(("tiles", "ranks"), [(7, 1), (12, 3)])
def test_tiles_multiply_the_pairs(points, tiles, ranks):
    keys = {"inputs": "own.npy", "box": "16,8,10", "binnings": "plain,weighted", "variants": "tuned,portable"}
    run("run", "--out=r", *settings(**keys, tiles=tiles), ranks=ranks)
    wanted = 300 * tiles, tiles * sum(close_pairs(points, EDGES, BOX))
    assert [(case["n"], pairs_of(case)) for case in medians("r")] == [wanted] * 4


def test_a_weak_study_tiles_its_input_and_reports_the_imbalance():
    run("generate", "points", "--size=400", "--box=20", "--data=clustered", "--out=own.h5")
    study = (
        'scaling = "weak"\nranks_per_node = [1, 3]\noversubscribe = true\n[run]\nrepetitions = 2\nmin_time = 0.001\n'
        '[run.points]\nvariants = "tuned"\nbins = "lin:0:4:4"\ninputs = "own.h5:/points"\n'
    )
    Path("s.toml").write_text(study)
    assert "open space" in error("study", "s.toml")
    Path("s.toml").write_text(study + 'box = "auto"\n')
    run("study", "s.toml", "--out=s")
    folders = [file.parent for file in sorted(Path("s").rglob("results.json"))]
    (one,), (three,) = map(medians, folders)
    assert (three["n"], pairs_of(three)) == (1200, 3 * pairs_of(one)) and one["imbalance"] is None
    assert 1 <= three["imbalance"] == pytest.approx(three["rank_time_max"] / three["rank_time_mean"])
    assert ["Imbalance" in (folder / "summary.md").read_text() for folder in folders] == [False, True]
    run("report", "s", "--sections=scaling,phases", "--formats=csv", "--out=report")
    rows = rows_of("report/scaling.csv")
    assert len({row["Computation"] for row in rows}) == 1 and "n = 400 at one rank" in rows[0]["Computation"]
    for table in (rows, rows_of("report/phases.csv"), rows_of(folders[1] / "results.csv")):
        assert float(table[-1]["Imbalance"]) == pytest.approx(three["imbalance"], rel=1e-5)


def test_results_that_are_older_than_the_imbalance_get_it():
    run("report", ROOT / "tests/fixtures/v1/study", "--sections=scaling", "--formats=csv", "--out=report")
    one, *others = (row["Imbalance"] for row in rows_of("report/scaling.csv"))
    assert one == "" and len(others) == 2 and min(map(float, others)) >= 1


@pytest.mark.parametrize("ranks", [1, 3])
def test_weights_and_randoms_are_counted_and_verified(points, rng, ranks):
    randoms = rng.random((500, 3)) * BOX
    np.savetxt("r.csv", np.c_[randoms, 1e-9 * rng.random(500)], delimiter=",", header="x,y,z,w", comments="")
    np.save("w.npy", rng.normal(1, 1, 300))
    keys = {"inputs": "own.npy", "box": "16,8,10", "variants": "tuned,python,scipy", "randoms": "r.csv:x,y,z"}
    run("run", "--out=plain", *settings(**keys), ranks=ranks)
    keys |= {"weights": "w.npy", "random_weights": "r.csv:w", "binnings": "plain,weighted", "tiles": 2}
    run("run", "--out=weighted", *settings(**keys), ranks=ranks)
    pairs = sum(close_pairs(np.r_[points, randoms], EDGES, BOX))
    assert [pairs_of(case) for case in medians("plain")] == [pairs] * (3 if ranks == 1 else 1)
    assert [pairs_of(case) for case in medians("weighted")] == [2 * pairs] * (2 if ranks == 1 else 1)
    assert {(case["metric"], case["workload"]) for case in medians("weighted")} == {
        ("correlation", "own, 4 bins to 4, weighted")
    }


@pytest.mark.parametrize(
    ("binnings", "bins"), [("plain,s-mu,rp-pi", "lin:0:4:4"), ("survey-s-mu", "lin:1:4:3")]
)
def test_corrfunc_counts_the_same_weights_and_randoms(rng, binnings, bins):
    pytest.importorskip("Corrfunc")
    for name, size in (("own", 300), ("randoms", 500)):
        np.save(name, rng.random((size, 3)) * 16 + 0.1)
    np.save("w.npy", rng.random(300))
    keys = {"inputs": "own.npy", "weights": "w.npy", "randoms": "randoms.npy", "pi_edges": "lin:0:4:4"}
    run("run", "--out=r", *settings(**keys, variants="corrfunc", binnings=binnings, bins=bins))
    assert len(medians("r")) == len(binnings.split(",")), results_of("r")["not_measured"]


def test_other_weights_are_other_work(points, rng):
    checksums = set()
    for name in ("a", "b"):
        np.save("w.npy", rng.random(300))
        run("run", f"--out={name}", *settings(inputs="own.npy", weights="w.npy"))
        checksums |= {case["input_checksum"] for case in medians(name)}
    assert len(checksums) == 2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"tiles": 2}, "open space cannot be tiled"),
        ({"tiles": 2, "box": 16, "binnings": "survey-s-mu"}, "has no periodic box"),
        ({"tiles": 8, "box": 6}, "half"),
        ({"tiles": 2, "inputs": "[]"}, "raise points.sizes"),
        ({"tiles": 2, "box": 16, "inputs": "tilted.xyz"}, "cannot be tiled"),
        ({"box": "auto", "inputs": "tilted.xyz"}, "upright"),
        ({"box": "16,inf,16"}, "periodic on all three sides"),
        ({"box": "auto"}, "has no box"),
        ({"weights": "a.npy,b.npy"}, "one entry for each of points.inputs"),
        ({"weights": "own.npy"}, "one number for each"),
    ],
)
def test_what_cannot_be_tiled_or_weighted_is_refused(points, keys, message):
    Path("tilted.xyz").write_text('2\nLattice="16 0 0 3 16 0 0 0 16"\nH 0 0 0\nH 1 1 1\n')
    assert message in error("run", "--out=r", *settings(**{"inputs": "own.npy"} | keys))

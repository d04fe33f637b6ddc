import h5py
import numpy as np
import pytest
from scipy import spatial

from support import compute, error, peak_megabytes, run, value, write_h5


def by_scipy(a, b, edges, box=None):
    trees = [spatial.cKDTree(points, boxsize=box) for points in (a, a if b is None else b)]
    return np.diff(trees[0].count_neighbors(trees[1], edges)) // (2 if b is None else 1)


@pytest.mark.parametrize("ranks", [1, 2, 3, 5])
def test_counts_do_not_depend_on_the_ranks(rng, ranks):
    a, b = np.r_[rng.random((2000, 3)) * 20, rng.normal(5, 0.5, (2000, 3))], rng.random((500, 3)) * 20
    write_h5("a.h5", a=a, b=b, few=a[:2])
    for bins, box, second in [
        ("log:0.1:3:9", 20, None),
        ("lin:0.5:4:7", 20, b),
        ("lin:0.01:40:100", None, None),
        ("lin:0.01:40:100", None, b),
    ]:
        inputs = ["a.h5:/a"] + ([] if second is None else ["a.h5:/b"])
        got = compute("pair-counts", *inputs, f"--bins={bins}", *([f"--box={box}"] if box else []), ranks=ranks)
        assert got["value"] == list(by_scipy(a, second, got["edges"], box))
    assert value("pair-counts", "a.h5:/few", "--edges=0,100", ranks=ranks) == [1]


@pytest.mark.parametrize("ranks", [1, 2])
def test_points_in_f32_are_counted_in_f64_unless_asked(rng, ranks):
    directions = rng.normal(size=(3000, 3))
    shell = (2.3 * directions / np.linalg.norm(directions, axis=1, keepdims=True)).astype("f")
    write_h5("a.h5", shell=shell, centre=np.zeros((1, 3), "f"))
    inside = int(((shell.astype("d") ** 2).sum(1) < 2.3 * 2.3).sum())
    arguments = "pair-counts", "a.h5:/shell", "a.h5:/centre", "--edges=0,2.3,3"
    assert value(*arguments, ranks=ranks) == [inside, 3000 - inside]
    assert value(*arguments, "--precision=f32", ranks=ranks) != [inside, 3000 - inside]


@pytest.mark.parametrize("norm", ["l2", "l1", "max"])
def test_xi_of_even_points_is_near_zero(norm):
    run("generate", "points", "--size=20000", "--box=10", "--out=a.h5")
    assert compute("pair-counts", "a.h5", "--bins=lin:1:3:4", "--box=auto", f"--norm={norm}")[
        "xi"
    ] == pytest.approx([0] * 4, abs=0.01)


@pytest.mark.sanitize
def test_landy_szalay(rng):
    data, randoms = rng.random((300, 3)) ** 2, rng.random((900, 3))
    write_h5("a.h5", data=data, randoms=randoms)
    edges = [0.05, 0.1, 0.3]
    run("compute", "pair-counts", "a.h5:/data", "--randoms=a.h5:/randoms", "--edges=0.05,0.1,0.3", "--out=b.h5")
    dd, dr, rr = by_scipy(data, None, edges), by_scipy(data, randoms, edges), by_scipy(randoms, None, edges)
    got = h5py.File("b.h5")
    assert [list(got[name]) for name in ("dd", "dr", "rr", "edges")] == [list(dd), list(dr), list(rr), edges]
    assert got["xi"][:] == pytest.approx((dd / 44850 - 2 * dr / 270000) / (rr / 404550) + 1)


def test_a_sample_has_its_size_and_follows_its_seed(rng):
    write_h5("a.h5", a=rng.random((5000, 3)))
    counts = [
        value("pair-counts", "a.h5", "--edges=0,0.5,2", "--sample=100", f"--seed={seed}", ranks=ranks)
        for seed, ranks in ((1, 1), (1, 3), (2, 1))
    ]
    assert counts[0] == counts[1] != counts[2] and sum(counts[2]) == 4950


def test_a_snapshot_in_several_files(rng):
    parts = rng.random((3, 400, 3)) * 8
    for number, part in enumerate(parts):
        with h5py.File(f"snap.{number}.hdf5", "w") as file:
            file["PartType1/Coordinates"] = part
            file.create_group("Header").attrs["BoxSize"] = [8, 8, 8]
    got = value("pair-counts", "snap.*.hdf5:/PartType1/Coordinates", "--edges=1,2", "--box=auto", ranks=2)
    assert got == list(by_scipy(parts.reshape(-1, 3), None, [1, 2], 8))


def test_an_outlier_costs_no_memory(rng):
    write_h5("a.h5", a=np.r_[rng.random((2_000_000, 3)), [[1e12, 0, 0]]])
    megabytes, _ = peak_megabytes("compute", "pair-counts", "a.h5", "--edges=0,0.004")
    assert megabytes < 4 * 48 + 100


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "arguments, words",
    [
        (["a.h5:/lost", "--edges=0,1"], "NaN coordinate in the point at index 2"),
        (["a.h5:/a", "--edges=2,1"], "must increase"),
        (["a.h5:/a", "--edges=1,5", "--box=9"], "half"),
        (["a.h5:/a", "--bins=lin:0:1:1e12"], "1000000"),
        (["a.h5:/a", "--bins=log:0:1:5"], "above 0"),
        (["a.h5:/a"], "--edges"),
        (["a.h5:/turned", "--edges=0,1"], "N x 3"),
        (["a.h5:/a", "--edges=0,1", "--top-k=1"], "for strings"),
    ],
)
def test_bad_input(arguments, words):
    write_h5("a.h5", a=np.ones((4, 3)), turned=np.ones((3, 4)), lost=np.r_[np.ones((2, 3)), [[0, np.nan, 0]]])
    assert words in error("compute", "pair-counts", *arguments)

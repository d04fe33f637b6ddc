"""Many catalogues, an RR that is used again, and cross-correlations with randoms, against NumPy."""

import csv
import json
import pickle
from pathlib import Path

import h5py
import numpy as np
import pytest
from plain_pairs import BINS, EDGES, every_pair, flags, from_sky, statistic

import metrikos
from support import compute, error, run, value_and_notes, write_h5

LABELS = (-2, -1, 0, 1)
MOCKS = ["m1.csv", "m2.csv", "m3.csv", "m10.csv", "m11.csv"]


def catalogue(rng, size, name=None):
    """RA, Dec, distance, weight and region."""
    sky = rng.uniform((-8, 40, 30), (8, 50, 38), (size, 3))
    table = np.c_[sky, rng.uniform(0.2, 2, size), sky[:, 0] // 4]
    if name:
        np.savetxt(name, table, delimiter=",", header="ra,dec,r,w,region", comments="")
    return table


def pairs(a, b=None, **bins):
    other = {} if b is None else {"b": from_sky(b[:, :3]), "wb": b[:, 3]}
    return every_pair(from_sky(a[:, :3]), wa=a[:, 3], los="midpoint", **other, **bins)


def estimate(sets, without=None, **bins):
    """Of D and R; D1, D2 and R; or D1, D2, R1 and R2."""
    sets = [table[table[:, 4] != without] for table in sets]
    data, randoms = sets[: (len(sets) + 1) // 2], sets[(len(sets) + 1) // 2 :]
    terms = data, (data[0], randoms[-1]), (data[-1], randoms[0]), randoms
    dd, dr, rd, rr = (np.divide(*pairs(*term, **bins)) for term in terms)
    return (dd - dr - rd + rr) / rr


def check_estimates(got, sets, **bins):
    samples = np.array([statistic(estimate(sets, label, **bins), **bins).ravel() for label in LABELS])
    np.testing.assert_allclose(got["xi"], estimate(sets, **bins), 1e-8, 1e-11)
    np.testing.assert_allclose(got["region_estimates"], samples, 1e-8, 1e-11)
    np.testing.assert_allclose(got["covariance"], 3 * np.cov(samples.T, bias=True), 1e-8, 1e-11)


def survey(data, randoms):
    """The arguments for files that catalogue() wrote."""
    words = ["pair-counts", *(f"{name}:ra,dec,r" for name in data), "--sky", BINS]
    words += [f"--weights={name}:w" for name in data] + [f"--random-weights={name}:w" for name in randoms]
    words += [f"--randoms={name}:ra,dec,r" for name in randoms]
    return words + [f"--regions={name}:region" for name in (*data, *randoms)]


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "bins, count, ranks", [({}, 4, 3), ({"mu_bins": 2}, 4, 1), ({"pi_edges": [0, 1, 3]}, 3, 1)]
)
def test_a_cross_correlation(rng, bins, count, ranks):
    names = ["a.csv", "b.csv", "r.csv", "s.csv"][:count]
    sets = [catalogue(rng, size, name) for size, name in zip((150, 200, 400, 300), names, strict=False)]
    got = compute(*survey(names[:2], names[2:]), *flags(bins), ranks=ranks)
    check_estimates(got, sets, **bins)
    np.testing.assert_allclose(got["dr_weighted"], pairs(sets[0], sets[-1], **bins)[0], 1e-10)
    np.testing.assert_allclose(got["rd_weighted"], pairs(sets[1], sets[2], **bins)[0], 1e-10)


@pytest.mark.parametrize("count", [3, 4])
def test_a_cross_correlation_in_python(rng, count):
    sets, options = [catalogue(rng, size) for size in (150, 200, 400, 300)[:count]], {}
    for table, (points, prefix, suffix) in zip(
        sets,
        [("points", "", ""), ("points", "", "2"), ("randoms", "random_", ""), ("randoms", "random_", "2")],
        strict=False,
    ):
        options |= {points + suffix: table[:, :3], f"{prefix}weights{suffix}": table[:, 3]}
        options[f"{prefix}regions{suffix}"] = table[:, 4]
    found = metrikos.correlation(edges=EDGES, sky=True, mu_bins=2, **options)
    check_estimates(found._asdict() | vars(found), sets, mu_bins=2)


@pytest.mark.sanitize
@pytest.mark.parametrize("files, ranks, isa", [(5, 1, ["--isa=simt"]), (5, 2, []), (2, 5, [])])
def test_each_mock_has_its_own_estimate(rng, files, ranks, isa):
    sizes = (120, 130, 600, 110, 100)[:files]
    mocks = [catalogue(rng, size, name) for size, name in zip(sizes, MOCKS, strict=False)]
    randoms = catalogue(rng, 400, "r.csv")
    got = compute(*survey(["m*.csv"], ["r.csv"]), "--each", *isa, ranks=ranks)
    assert got["files"] == MOCKS[:files] and got["edges"] == EDGES
    assert got["rr"] == [every_pair(from_sky(randoms[:, :3]))[0].tolist()] * files
    for k, mock in enumerate(mocks):
        assert got["value"][k] == every_pair(from_sky(mock[:, :3]))[0].tolist()
        check_estimates({key: got[key][k] for key in ("xi", "region_estimates", "covariance")}, [mock, randoms])


def test_each_box_without_randoms_and_each_pair_of_files(rng):
    a, b = rng.random((2, 3, 200, 3)) * 8
    for k in range(3):
        write_h5(f"{k}.h5", a=a[k], b=b[k])
    got = compute("pair-counts", "?.h5:/a", "--each", BINS, "--box=8", ranks=2)
    np.testing.assert_allclose(got["xi"], [metrikos.correlation(x, EDGES, box=8).xi for x in a], 1e-12)
    for second, partners in (("?.h5:/b", b), ("1.h5:/b", b[[1, 1, 1]])):
        wanted = [every_pair(x, y)[0].tolist() for x, y in zip(a, partners, strict=True)]
        assert compute("pair-counts", "?.h5:/a", second, "--each", BINS)["value"] == wanted


def test_trajectories_keep_their_own_frames_and_boxes():
    for name, frames, bounds in (("1.dump", 1, "ff ff ff"), ("2.dump", 2, "pp pp pp")):
        frame = f"ITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS {bounds}\n" + "0 8\n" * 3
        frame += "ITEM: ATOMS id x y z\n1 1 1 1\n2 7.5 1 1\n"
        Path(name).write_text("".join(f"ITEM: TIMESTEP\n{step}\n{frame}" for step in range(frames)))
    done = run("compute", "pair-counts", "?.dump", "--each", BINS, "--json", ranks=2)
    got = json.loads(done.stdout)
    assert got["value"] == [[0, 0, 0], [0, 2, 0]] and got["frames"] == [1, 2]
    assert got["xi"][0] == ["nan"] * 3 and got["xi"][1][0] == -1 and "1.dump: xi is nan" in done.stderr


def test_every_file_is_in_the_unit_of_the_first(rng):
    points = rng.random((100, 3)) * 8
    for name, unit, scale in (("m1.csv", "Mpc", 1), ("m2.csv", "kpc", 1000), ("r.csv", "kpc", 1000)):
        header = ",".join(f"{axis} [{unit}]" for axis in "xyz")
        np.savetxt(name, points * scale, delimiter=",", header=header, comments="")
    got = compute("pair-counts", "m?.csv", "--each", BINS, "--randoms=r.csv")
    assert got["value"] == got["rr"] == [every_pair(points)[0].tolist()] * 2


def test_every_output_names_the_files(rng):
    for name in ("a,1.npy", "a,2.npy", "r.npy"):
        np.save(name, rng.random((300, 3)) * 8)
    words = ["pair-counts", "a*.npy", "--each", "--randoms=r.npy", BINS, "--pi-edges=0,1,2", "--jackknife=4"]
    got = compute(*words)
    run("compute", *words, "--out=b.h5", "--plot=wp.svg")
    run("compute", *words, "--out=b.csv")
    stored = h5py.File("b.h5")
    assert list(stored["files"].asstr()) == got["files"] and stored["xi"].shape == (2, 3, 2)
    assert all(stored[key][:].tolist() == got[key] for key in set(got) - {"metric", "seconds", "files"})
    rows = list(csv.DictReader(Path("b.csv").read_text().splitlines()))
    assert [row["file"] for row in rows[::6]] == got["files"]
    assert [float(row["xi"]) for row in rows] == np.ravel(got["xi"]).tolist()
    summary = [line.split("\t") for line in run("compute", *words).stdout.split("\n\n")[1].splitlines()]
    assert summary[0] == ["file", "from", "to", "wp", "wp_error"] and summary[4][0] == "a,2.npy"
    assert [float(line[3]) for line in summary[1:]] == np.ravel(got["wp"]).tolist()
    assert "mean of 2 files" in Path("wp.svg").read_text()
    alone = compute("pair-counts", "a,2.npy", *words[3:], "--rr=b.h5")
    assert alone["covariance"] == got["covariance"][1]


def test_a_bad_file_names_itself(rng):
    for name in (*MOCKS, "m12.csv", "r.csv"):
        table = catalogue(rng, 50, name)
    table[7, 4] = 9
    np.savetxt("m3.csv", table, delimiter=",", header="ra,dec,r,w,region", comments="")
    message = error("compute", *survey(["m*.csv"], ["r.csv"]), "--each", "--out=a.h5", ranks=3)
    assert "m3.csv: region 9 has data but no randoms" in message and not Path("a.h5").exists()


@pytest.mark.parametrize("ranks, more", [(1, []), (3, []), (2, ["--checkpoint=c"])])
def test_a_bad_file_is_found_before_rr(rng, ranks, more):
    """The randoms' own fault shows only when RR is due."""
    for name in (*MOCKS, "r.csv"):
        table = catalogue(rng, 50, name)
    table[7, 1] = 91
    for name in ("m11.csv", "r.csv"):
        np.savetxt(name, table, delimiter=",", header="ra,dec,r,w,region", comments="")
    assert "m11.csv" in error("compute", *survey(["m*.csv"], ["r.csv"]), "--each", *more, ranks=ranks)


def test_each_distribution(rng):
    p, q = rng.random((3, 2, 5)), rng.random((2, 5))
    np.save("q.npy", q)
    for k in range(3):
        np.save(f"p{k}.npy", p[k])
    got = compute("kl", "p?.npy", "q.npy", "--each", "--axis=1", ranks=2)
    np.testing.assert_allclose(got["value"], metrikos.kl(p, q, axis=2), 1e-12)
    run("compute", "entropy", "p?.npy", "--each", "--axis=0", "--out=a.h5", ranks=2)
    stored = h5py.File("a.h5")
    assert list(stored["files"].asstr()) == got["files"] == ["p0.npy", "p1.npy", "p2.npy"]
    np.testing.assert_allclose(stored["value"], metrikos.entropy(p, axis=1), 1e-12)
    lines = [line.split() for line in run("compute", "entropy", "p?.npy", "--each").stdout.splitlines()]
    assert lines[2][0] == "p2.npy" and float(lines[2][1]) == pytest.approx(metrikos.entropy(p[2].ravel()))
    run("compute", "entropy", "p?.npy", "--each", "--out=a.csv")
    assert Path("a.csv").read_text().splitlines()[::3] == [",entropy", ",".join(lines[2])]
    np.save("p3.npy", q[:1])
    assert "that of p3.npy is 1" in error("compute", "entropy", "p?.npy", "--each", "--axis=1")


@pytest.mark.sanitize
def test_rr_is_taken_from_the_file(rng):
    write_h5("a.h5", d=rng.random((200, 3)) * 8, r=rng.random((500, 3)) * 8, w=rng.random(200))
    words = ["pair-counts", "a.h5:/d", "--randoms=a.h5:/r", BINS, "--box=8,8,8,80,90,90"]
    run("compute", *words, "--jackknife=5", "--out=rr.h5", ranks=3)
    for more in (["--jackknife=5"], ["--weights=a.h5:/w"]):
        got, wanted = compute(*words, *more, "--rr=rr.h5"), compute(*words, *more)
        assert got | {"seconds": 0} == wanted | {"seconds": 0}
    with h5py.File("rr.h5", "r+") as file:
        file["rr_record"][-3 * 6] += 1  # the first of 3 bins, before those of 5 regions
    assert compute(*words, "--rr=rr.h5", ranks=2)["rr"][0] == wanted["rr"][0] + 1
    with h5py.File("rr.h5", "r+") as file:
        del file["rr_record"]
    assert "an earlier release" in error("compute", *words, "--rr=rr.h5")


def test_rr_of_anything_else_is_refused(rng):
    data, randoms = rng.random((100, 3)) * 8, rng.random((300, 3)) * 8
    weights, labels = rng.random(300), np.arange(300) % 3
    moved = randoms.copy()
    moved[17, 1] = np.nextafter(moved[17, 1], 9)
    regions = {"regions": labels[:100], "random_regions": labels}
    weighted = {"random_weights": weights}
    for first, second, words in [
        ({}, {"randoms": moved}, "for other randoms"),
        ({}, {"randoms": randoms[1:]}, "for other randoms"),
        ({}, {"randoms": randoms[:, ::-1]}, "for other randoms"),
        ({}, {"points2": data, "randoms2": randoms}, "for other randoms"),
        ({}, {"edges": [0.5, 1, 2, 3.4]}, "in other bins"),
        ({"mu_bins": 2}, {"pi_edges": [0, 0.5, 1]}, "in other bins"),
        ({"mu_bins": 2}, {"mu_bins": 2, "los": "midpoint"}, "another line of sight"),
        ({}, {"norm": "max"}, "another norm"),
        ({"box": 8}, {"box": 9}, "another box"),
        ({"box": [8, 8, 8, 90, 80, 90]}, {"box": [8, 8, 8, 90, 81, 90]}, "another box"),
        ({}, {"precision": "f32"}, "another precision"),
        (weighted, {}, "other weights"),
        (weighted, {"random_weights": weights[::-1]}, "other weights"),
        ({}, {"jackknife": 3}, "jackknife regions"),
        ({"jackknife": 3}, regions, "jackknife regions"),
    ]:
        common = {"points": data, "edges": EDGES, "randoms": randoms}
        earlier = metrikos.correlation(**common | first)
        with pytest.raises(ValueError, match=words):
            metrikos.correlation(**common | second, rr=earlier)


def test_the_python_result(rng):
    data, randoms = rng.random((200, 3)) * 8, rng.random((400, 3)) * 8
    weights, labels = rng.random(400), np.arange(400) % 3
    options = {"pi_edges": [0, 1, 2], "regions": labels[:200]}
    found = metrikos.correlation(data, EDGES, randoms, random_weights=weights, random_regions=labels, **options)
    found = pickle.loads(pickle.dumps(found))
    xi, wp, multipoles, covariance = found
    assert xi.shape == (3, 2) and covariance.shape == (3, 3) and multipoles is None and found.rd is None
    assert found.region_estimates.shape == (3, len(wp)) and found.rr.dtype == np.int64
    for counts, sets in ((found.dd, [data]), (found.dr, [data, randoms]), (found.rr, [randoms])):
        assert counts.tolist() == every_pair(*sets, pi_edges=[0, 1, 2])[0].tolist()
    np.testing.assert_allclose(found.rr_weighted, every_pair(randoms, None, weights, pi_edges=[0, 1, 2])[0])
    reversed_rows = {"randoms": randoms[::-1], "random_weights": weights[::-1], "random_regions": labels[::-1]}
    again = metrikos.correlation(data, EDGES, rr=found, **reversed_rows, **options)
    np.testing.assert_allclose(again.covariance, covariance, 1e-9)
    with pytest.raises(ValueError, match="earlier correlation"):
        metrikos.correlation(data, EDGES, randoms, rr=metrikos.correlation(data, EDGES, box=8))


def test_python_warns_of_nan_as_compute_does(rng):
    np.save("a.npy", points := rng.random((30, 3)))
    with pytest.warns(RuntimeWarning, match="no pair of randoms") as caught:
        metrikos.correlation(points, [0, 1e-9, 2], points)
    notes = value_and_notes("pair-counts", "a.npy", "--randoms=a.npy", "--edges=0,1e-9,2")[1]
    assert str(caught[0].message) in notes


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "arguments, words",
    [
        ("1.h5 2.h5 3.h5", "joins its files into one input, or also give --each"),
        ("1.h5 2.h5 --each", "a glob in quotes"),
        ("?.h5 [12].h5 --each", "the second input must be one file or one for each job"),
        ("?.h5 --each --weights=[12].h5", "--weights must be one file"),
        ("?.h5 --each --randoms=?.h5", "share the randoms"),
        ("1.h5 --randoms=2.h5 --randoms=3.h5", "at most once for each input"),
        ("1.h5 2.h5 --randoms=2.h5 --randoms=3.h5 --random-weights=1.h5", "once for each --randoms"),
        ("1.h5 2.h5 --randoms=3.h5 --regions=1.h5 --regions=1.h5", "--regions 3 times"),
        ("1.h5 --randoms=2.h5 --rr=3.h5", "3.h5 has no RR"),
        ("1.h5 --randoms=2.h5 --rr=4.h5", "no file '4.h5'"),
    ],
)
def test_bad_arguments(arguments, words):
    for k in "123":
        write_h5(f"{k}.h5", a=np.ones((4, 3)))
    assert words in error("compute", "pair-counts", BINS, *arguments.split())


def test_strings_refuse_each():
    assert "--each is for" in error("compute", "jaro", "a*.txt", "--each")

"""Weights, tables of bins, the sky and the jackknife, from Python and from `compute`, against NumPy."""

import csv
import re
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.polynomial import Legendre

import metrikos
from support import ROOT, compute, error, run, value_and_notes, write_h5

EDGES = [0.5, 1, 2, 3.5]
BINS = "--edges=0.5,1,2,3.5"


def every_pair(a, b=None, wa=None, wb=None, box=None, mu_bins=None, pi_edges=None, los="z"):
    """The histogram, and the weight of all pairs."""
    wa = np.ones(len(a)) if wa is None else wa
    if b is None:
        (i, j), b, wb = np.triu_indices(len(a), 1), a, wa
    else:
        (i, j), wb = np.indices((len(a), len(b))).reshape(2, -1), np.ones(len(b)) if wb is None else wb
    steps, weights = a[i] - b[j], wa[i] * wb[j]
    if box is not None:
        steps = np.minimum(abs(steps), box - abs(steps))
    s = np.linalg.norm(steps, axis=1)
    if mu_bins is None and pi_edges is None:
        return np.histogram(s, EDGES, weights=weights)[0], weights.sum()
    sight = a[i] + b[j] if los == "midpoint" else np.array([[0, 0, 1]])
    pi = abs((steps * sight).sum(1)) / np.linalg.norm(sight, axis=1)
    axes = (s, pi / s) if mu_bins else (np.sqrt(s**2 - pi**2), pi)
    columns = np.linspace(0, 1, mu_bins + 1) if mu_bins else pi_edges
    return np.histogram2d(*axes, (EDGES, columns), weights=weights)[0], weights.sum()


def statistic(xi, mu_bins=None, pi_edges=None, **_):
    if pi_edges is not None:
        return 2 * xi @ np.diff(pi_edges)
    if mu_bins is None:
        return xi
    mu = np.linspace(0, 1, mu_bins + 1)
    return np.array([(2 * k + 1) * xi @ np.diff(Legendre.basis(k).integ()(mu)) for k in (0, 2, 4)])


def landy_szalay(d, r, wd, wr, **bins):
    dd, dr, rr = (
        np.divide(*every_pair(*sets, **bins)) for sets in ((d, None, wd), (d, r, wd, wr), (r, None, wr))
    )
    return (dd - 2 * dr + rr) / rr


def from_sky(sky):
    ra, dec = np.radians(sky[:, :2].T)
    return np.c_[np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)] * sky[:, 2:]


def flags(bins):
    return [f"--{key.replace('_', '-')}={','.join(map(str, np.ravel(own)))}" for key, own in bins.items()]


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "bins, ranks", [({}, 2), ({"mu_bins": 3}, 1), ({"pi_edges": [0, 1, 3]}, 3)], ids=["r", "s-mu", "rp-pi"]
)
def test_a_survey_with_weights_and_regions(rng, bins, ranks):
    d, r = (rng.uniform((-8, 40, 30), (8, 50, 38), (size, 3)) for size in (300, 500))
    wd, wr, ld, lr = rng.uniform(-0.2, 2, 300), rng.uniform(0.5, 1, 500), d[:, 0] // 4, r[:, 0] // 4
    np.savetxt("d.csv", np.c_[d, wd, ld], delimiter=",", header="ra,dec,r,w,region", comments="")
    write_h5("r.h5", sky=r, w=wr, region=lr.astype("i2"))
    xd, xr = from_sky(d), from_sky(r)
    xi = landy_szalay(xd, xr, wd, wr, los="midpoint", **bins)
    samples = [
        statistic(
            landy_szalay(xd[ld != k], xr[lr != k], wd[ld != k], wr[lr != k], los="midpoint", **bins), **bins
        )
        for k in range(-2, 2)
    ]
    covariance = 3 * np.cov(np.reshape(samples, (4, -1)).T, bias=True)
    got = compute(
        *(
            "pair-counts",
            "d.csv:ra,dec,r",
            "--sky",
            BINS,
            *flags(bins),
            "--weights=d.csv:w",
            "--randoms=r.h5:/sky",
        ),
        *("--random-weights=r.h5:/w", "--regions=d.csv:region", "--regions=r.h5:/region"),
        ranks=ranks,
    )
    name = "wp" if "pi_edges" in bins else "multipoles" if bins else "xi"
    assert got["value"] == every_pair(xd, los="midpoint", **bins)[0].tolist()
    np.testing.assert_allclose(got["weighted"], every_pair(xd, None, wd, los="midpoint", **bins)[0], 1e-10)
    for key, wanted in (("xi", xi), (name, statistic(xi, **bins)), ("covariance", covariance)):
        np.testing.assert_allclose(got[key], wanted, 1e-8, 1e-12)


@pytest.mark.parametrize("bins", [{}, {"mu_bins": 4}, {"pi_edges": [0, 1, 4]}])
def test_python_gives_what_compute_does(rng, bins):
    d, r, w = rng.random((400, 3)) * 8, rng.random((700, 3)) * 8, rng.normal(1, 1, 400)
    write_h5("a.h5", d=d, r=r, w=w)
    sums = metrikos.pair_counts(d, EDGES, r, 8, weights=w, **bins)
    np.testing.assert_allclose(sums, every_pair(d, r, w, box=8, **bins)[0], 1e-10)
    assert metrikos.pair_counts(d, EDGES, **bins).tolist() == every_pair(d, **bins)[0].tolist()
    for options, more in (({}, []), ({"randoms": r, "jackknife": 6}, ["--randoms=a.h5:/r", "--jackknife=6"])):
        ours = metrikos.correlation(d, EDGES, box=8, weights=w, **options, **bins)
        got = compute(
            "pair-counts", "a.h5:/d", BINS, "--box=8", "--weights=a.h5:/w", *flags(bins), *more, ranks=2
        )
        for name, values in ours._asdict().items():
            assert (values is None) == (name not in got)
            if values is not None:
                np.testing.assert_allclose(got[name], values, 1e-8, 1e-12)


@pytest.mark.parametrize("bins", [{}, {"mu_bins": 4}, {"pi_edges": [0, 1, 4]}])
@pytest.mark.parametrize("two", [False, True])
def test_even_points_with_any_weights_have_no_correlation(rng, bins, two):
    a, w = rng.random((8000, 3)) * (8, 9, 10), rng.uniform(-1, 5, 8000)
    other = {"points2": rng.random((3000, 3)) * (8, 9, 10), "weights2": w[:3000]} if two else {}
    assert abs(metrikos.correlation(a, EDGES, box=(8, 9, 10), weights=w, **other, **bins).xi).max() < 0.03


@pytest.mark.parametrize("norm", ["l2", "l1", "max"])
def test_frames_in_a_plane_are_averaged(rng, norm):
    frames = (rng.random((3, 2000, 2)) * (8, 10)).astype("f")
    each = [metrikos.correlation(frame, EDGES, box=(8, 10), norm=norm).xi for frame in frames]
    mean = metrikos.correlation(frames, EDGES, box=(8, 10), norm=norm).xi
    assert mean == pytest.approx(np.mean(each, axis=0), abs=1e-12) and abs(mean).max() < 0.02


def test_an_open_side_does_not_wrap(rng):
    a = rng.random((500, 3)) * 8 - (0, 20, 0)
    write_h5("a.h5", a=a)
    got, notes = value_and_notes("pair-counts", "a.h5", BINS, "--box=8,inf,8")
    assert got == every_pair(a, box=np.array([8, np.inf, 8]))[0].tolist() and "needs --randoms" in notes


def test_angles_cross_ra_0_and_the_pole(rng):
    sky = np.r_[
        rng.uniform((-3, -3), (3, 3), (200, 2)) % (360, 90), rng.uniform((0, -90), (360, -87), (200, 2))
    ]
    unit = from_sky(np.c_[sky, np.ones(400)])
    angles = np.degrees(np.arccos((unit @ unit.T)[np.triu_indices(400, 1)]))
    edges = [0, *EDGES, 100, 180]
    assert metrikos.pair_counts(sky, edges, sky=True).tolist() == np.histogram(angles, edges)[0].tolist()


def test_found_regions_give_the_errors_of_many_catalogues(rng):
    randoms = rng.random((20_000, 3)) * 60
    found = [metrikos.correlation(rng.random((3000, 3)) * 60, EDGES, randoms, jackknife=30) for _ in range(30)]
    errors = np.mean([np.sqrt(np.diag(own.covariance)) for own in found], axis=0)
    assert errors / np.std([own.xi for own in found], axis=0) == pytest.approx([1.1] * 3, abs=0.5)


def test_a_sample_keeps_each_points_weight(rng):
    a = np.r_[rng.random((300, 3)), rng.random((300, 3)) + 50]
    write_h5("a.h5", a=a, w=np.repeat([2, -3], 300))
    got = compute("pair-counts", "a.h5:/a", "--weights=a.h5:/w", "--edges=0,9,200", "--sample=99", ranks=2)
    assert sum(got["value"]) == 99 * 49 and got["weighted"][1] == -6 * got["value"][1]


def test_columns_are_not_taken_for_what_their_names_deny(rng):
    table = rng.uniform(20, 25, (50, 6))

    def saved(header):
        np.savetxt("a.csv", table[:, : header.count(",") + 1], delimiter=",", header=header, comments="")
        return "pair-counts", "a.csv", BINS

    wanted = metrikos.pair_counts(table[:, [2, 1, 4]], EDGES, sky=True).tolist()
    assert compute(*saved("x,DEC,RA,y,distance,z"), "--sky")["value"] == wanted
    assert "RA,DEC for angles" in error("compute", *saved("ra,dec,weight"), "--sky")
    assert "give --sky" in error("compute", *saved("ra,dec"))
    assert "not x, y and z" in error("compute", *saved("x,y,weight"))


@pytest.mark.parametrize(
    "more, words",
    [("--edges=0,1e-9,2", "no pair of randoms"), ("--edges=0,2 --weights=a.h5:/w", "add up to 0")],
)
def test_a_nan_is_explained(rng, more, words):
    write_h5("a.h5", a=rng.random((30, 3)), w=np.zeros(30))
    assert words in value_and_notes("pair-counts", "a.h5:/a", "--randoms=a.h5:/a", *more.split())[1]


def test_few_points_against_many(rng):
    few, many = rng.random((20, 3)) * 30, rng.random((40_000, 3)) * 30
    wanted = every_pair(few, many, box=30)[0].tolist()
    assert metrikos.pair_counts(few, EDGES, many, 30).tolist() == wanted
    assert metrikos.pair_counts(many, EDGES, few, 30, weights2=np.ones(20)).tolist() == wanted


def test_every_output_has_wp_and_its_errors(rng):
    write_h5("a.h5", d=rng.random((300, 3)) * 8, r=rng.random((600, 3)) * 8)
    words = ["pair-counts", "a.h5:/d", "--randoms=a.h5:/r", BINS, "--pi-edges=lin:0:2:2", "--jackknife=4"]
    got = compute(*words)
    errors = np.sqrt(np.diag(got["covariance"])).tolist()
    run("compute", *words, "--out=b.h5", "--plot=wp.svg")
    run("compute", *words, "--out=b.csv")
    assert all(h5py.File("b.h5")[key][:].tolist() == got[key] for key in set(got) - {"metric", "seconds"})
    rows = list(csv.DictReader(Path("b.csv").read_text().splitlines()))
    assert [float(row["wp_error"]) for row in rows[::2]] == errors
    assert [int(row["rr"]) for row in rows] == np.ravel(got["rr"]).tolist() and rows[3]["pi_to"] == "2"
    summary = run("compute", *words).stdout.split("\n\n")[1].splitlines()
    assert summary[0].split() == ["from", "to", "wp", "wp_error"]
    assert np.loadtxt(summary[1:])[:, 2:].T.tolist() == [got["wp"], errors]
    assert "wp(rp)" in Path("wp.svg").read_text() and "by jackknife" in Path("wp.svg").read_text()
    assert "exists" in error("compute", *words, "--plot=wp.svg")


def test_the_worked_example_runs_as_typed():
    text = (ROOT / "docs/correlations.md").read_text()
    exec(re.findall(r"```python\n(.*?)```", text, re.S)[0], {})
    words = re.findall(r"```sh\n(.*?)```", text, re.S)[0].replace("\\\n", "").split()
    run(*words[1:])
    result = h5py.File("wp.h5")
    assert all(result["wp"][:6] > 3 * np.sqrt(np.diag(result["covariance"]))[:6]) and Path("wp.png").exists()


@pytest.mark.sanitize
@pytest.mark.parametrize(
    "arguments, words",
    [
        ("a.h5:/a --weights=a.h5:/lost", "lost has a NaN weight at index 2"),
        ("a.h5:/a --weights=a.h5:/short", "shape 3, but needs one number for each of the 4 points"),
        ("a.h5:/a a.h5:/a --weights=a.h5:/w", "once for each input"),
        ("a.h5:/north --sky", "Dec of 91 at index 1"),
        ("a.h5:/behind --sky", "negative distance, -1, at index 0"),
        ("a.h5:/a --box=8 --pi-edges=0,4,5", "pi edge at index 2, 5, is past half"),
        ("a.h5:/a --box=8,8,8,0,0,1", "triclinic"),
        ("a.h5:/a --box=8 --mu-bins=2 --los=midpoint", "no observer"),
        ("a.h5:/north --sky --mu-bins=2", "need a distance"),
        ("a.h5:/a --mu-bins=900000", "past the limit"),
        ("a.h5:/a --jackknife=3", "--randoms"),
        ("a.h5:/a --randoms=a.h5:/a --jackknife=5", "too few"),
        ("a.h5:/a --randoms=a.h5:/a --jackknife=5000", "from 2 to 2000"),
        ("a.h5:/a --randoms=a.h5:/a --regions=a.h5:/w", "twice"),
        ("a.h5:/a --randoms=a.h5:/a --regions=a.h5:/w --regions=a.h5:/lost", "nan at index 2"),
        ("a.h5:/a --randoms=a.h5:/a --regions=a.h5:/w --regions=a.h5:/w", "the labels name 1"),
        (
            "a.h5:/a --randoms=a.h5:/a --regions=a.h5:/other --regions=a.h5:/w",
            "region 0 has data but no randoms",
        ),
        ("a.h5:/a --plot=a.gif", "FILE.png"),
    ],
)
def test_bad_input(arguments, words):
    lists = {"w": np.ones(4), "short": np.ones(3), "lost": [1, 1, np.nan, 1], "other": [0, 1, 1, 1]}
    write_h5("a.h5", a=np.ones((4, 3)), north=[[0, 90], [0, 91]], behind=[[0, 0, -1]], **lists)
    assert words in error("compute", "pair-counts", BINS, *arguments.split())


@pytest.mark.parametrize(
    "options, words",
    [
        ({"box": 8, "weights": [1, 2, np.inf, 1]}, "weights has an infinite weight at index 2"),
        ({"box": 8, "weights": [1, 2]}, "weights is 2; it needs one number for each point"),
        ({"box": 8, "weights2": [1]}, "weights2 is given, but points2 is not"),
        ({"box": np.eye(3)}, "triclinic"),
        ({"box": 8, "mu_bins": 2.5}, "whole number"),
        ({"box": 8, "pi_edges": 3}, "2 or more edges"),
        ({"box": 8, "jackknife": 2}, "needs randoms"),
        ({"box": (8, 8, np.inf)}, "periodic on every side"),
        ({"randoms": np.ones((4, 2))}, "2 columns"),
        ({"randoms": np.ones((4, 3)), "regions": [0, 0, 1, 1]}, "both the points and the randoms"),
    ],
)
def test_bad_arguments(options, words):
    with pytest.raises(ValueError, match=words):
        metrikos.correlation(np.ones((4, 3)), EDGES, **options)

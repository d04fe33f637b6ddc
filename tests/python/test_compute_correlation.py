"""Weights, tables of bins, the sky and the jackknife in `compute`, against NumPy."""

import csv
from pathlib import Path

import h5py
import numpy as np
import pytest
from plain_pairs import BINS, every_pair, flags, from_sky, landy_szalay, statistic

from support import compute, error, run, value_and_notes, write_h5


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


def test_an_open_side_does_not_wrap(rng):
    a = rng.random((500, 3)) * 8 - (0, 20, 0)
    write_h5("a.h5", a=a)
    got, notes = value_and_notes("pair-counts", "a.h5", BINS, "--box=8,inf,8")
    assert got == every_pair(a, box=np.array([8, np.inf, 8]))[0].tolist() and "needs --randoms" in notes


def test_a_sample_keeps_each_points_weight(rng):
    a = np.r_[rng.random((300, 3)), rng.random((300, 3)) + 50]
    write_h5("a.h5", a=a, w=np.repeat([2, -3], 300))
    got = compute("pair-counts", "a.h5:/a", "--weights=a.h5:/w", "--edges=0,9,200", "--sample=99", ranks=2)
    assert sum(got["value"]) == 99 * 49 and got["weighted"][1] == -6 * got["value"][1]


@pytest.mark.parametrize(
    "more, words",
    [("--edges=0,1e-9,2", "no pair of randoms"), ("--edges=0,2 --weights=a.h5:/w", "add up to 0")],
)
def test_a_nan_is_explained(rng, more, words):
    write_h5("a.h5", a=rng.random((30, 3)), w=np.zeros(30))
    assert words in value_and_notes("pair-counts", "a.h5:/a", "--randoms=a.h5:/a", *more.split())[1]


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

"""Weights, tables of bins, the sky and the jackknife in Python, against NumPy and `compute`."""

import numpy as np
import pytest
from plain_pairs import BINS, EDGES, every_pair, flags, from_sky

import metrikos
from support import compute, error, write_h5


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


def test_few_points_against_many(rng):
    few, many = rng.random((20, 3)) * 30, rng.random((40_000, 3)) * 30
    wanted = every_pair(few, many, box=30)[0].tolist()
    assert metrikos.pair_counts(few, EDGES, many, 30).tolist() == wanted
    assert metrikos.pair_counts(many, EDGES, few, 30, weights2=np.ones(20)).tolist() == wanted


@pytest.mark.parametrize(
    "options, words",
    [
        ({"box": 8, "weights": [1, 2, np.inf, 1]}, "weights has an infinite weight at index 2"),
        ({"box": 8, "weights": [1, 2]}, "weights is 2; it needs one number for each point"),
        ({"box": 8, "weights2": [1]}, "weights2 is given, but points2 is not"),
        ({"box": np.eye(4)}, "box is 4 x 4"),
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

"""Pair counts and correlation functions by their definitions, in NumPy."""

import numpy as np
from numpy.polynomial import Legendre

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


def image_steps(a, b, cell, reach=2):
    """From each point of `a` to the images of each of `b`, up to `reach` cells from the nearest in fractions."""
    steps = b - a[:, None]
    cell = cell[cell.any(axis=1)]
    steps = steps - np.round(steps @ np.linalg.pinv(cell)) @ cell
    shifts = np.indices([2 * reach + 1] * len(cell)).reshape(len(cell), -1).T - reach
    return steps[:, :, None] + shifts @ cell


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

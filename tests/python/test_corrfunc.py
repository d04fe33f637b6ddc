"""Corrfunc itself, against Metrikos."""

import importlib.util

import numpy as np
import pytest

import metrikos
from support import QUICK, ROOT, medians, run

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("Corrfunc"), reason="needs scripts/setup --peers")


def test_both_verify_in_every_binning():
    run("run", ROOT / "configs/correlations.toml", "--out=r", "--set=points.sizes=8000", *QUICK)
    ours, theirs = ([c for c in medians("r") if c["variant"] == name] for name in ("tuned", "corrfunc"))
    assert len(theirs) == 6 and [c["workload"] for c in theirs] == [c["workload"] for c in ours]
    assert all(case["verified"] for case in ours + theirs)


def test_clustered_galaxies_give_the_same_counts_and_sums(rng):
    from Corrfunc import io, theory

    points = np.column_stack(io.read_catalog())[::8].copy()
    weights, edges = rng.uniform(0.5, 2, len(points)), np.geomspace(0.2, 24, 15)
    options = {"boxsize": 420, "weights1": weights, "weight_type": "pair_product"}
    theirs = theory.DD(1, 1, edges, *points.T.copy(), **options)
    assert theirs["npairs"].min() > 0
    assert (2 * metrikos.pair_counts(points, edges, box=420)).tolist() == theirs["npairs"].tolist()
    sums = metrikos.pair_counts(points, edges, box=420, weights=weights)
    assert 2 * sums == pytest.approx(theirs["npairs"] * theirs["weightavg"], rel=1e-10)

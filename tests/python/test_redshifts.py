"""Redshifts as comoving distances."""

import mpmath
import numpy as np
import pytest
from astropy.cosmology import FlatLambdaCDM
from plain_pairs import BINS, every_pair, from_sky

import metrikos
from support import error, value


@pytest.mark.parametrize("omega_m", [0, 1e-3, 0.31, 1])
def test_distances_from_the_observer(omega_m):
    for z in (1e-12, 1e-3, 2**-7 - 1e-17, 0.57, 1, 6.3, 1089, 1e6):
        steps = [0, *(z / 10**k for k in range(6, -1, -1))]
        with mpmath.workdps(35):
            matter = mpmath.mpf(omega_m)
            integral = mpmath.quad(lambda x, m=matter: (m * (1 + x) ** 3 + 1 - m) ** -0.5, steps, maxdegree=4)
        wanted = 2997.92458 * float(integral)
        edges = [wanted * (1 - 5e-15), wanted * (1 + 5e-15)]
        assert metrikos.pair_counts([[0, 0, 0], [0, 0, z]], edges, sky=True, omega_m=omega_m) == [1], z


def test_a_survey_against_astropy(rng):
    sky = rng.uniform((10, -1, 0.1), (11, 0, 0.105), (300, 3))
    np.savetxt("s.csv", np.c_[sky[:, ::-1], sky[:, 2] / 9], delimiter=",", header="Z,dec,ra,z_err", comments="")
    distances = FlatLambdaCDM(100, 0.27, Tcmb0=0).comoving_distance(sky[:, 2]).value
    wanted = every_pair(from_sky(np.c_[sky[:, :2], distances]))[0].tolist()
    assert value("pair-counts", "s.csv", "--sky", "--omega-m=0.27", BINS, ranks=2) == wanted
    assert "give --omega-m" in error("compute", "pair-counts", "s.csv:ra,dec,z", "--sky", BINS)
    np.savetxt("d.csv", sky, delimiter=",", header="ra,dec,distance", comments="")
    refusal = error("compute", "pair-counts", "d.csv:1,2,3", "--sky", "--omega-m=0.3", BINS)
    assert "'distance' does not name a redshift" in refusal


@pytest.mark.parametrize(
    "point, options, message",
    [
        ([0, 0, -0.01], {}, "redshift of -0.01 at index 0"),
        ([0, 0, np.nan], {}, "redshift of nan"),
        ([0, 0], {}, "three columns"),
        ([0, 0, 1], {"sky": False}, "on the sky"),
        ([0, 0, 1], {"omega_m": 31}, "from 0 to 1"),
    ],
)
def test_refusals(point, options, message):
    with pytest.raises(ValueError, match=message):
        metrikos.pair_counts([point], [0, 1], **{"sky": True, "omega_m": 0.3} | options)

"""Triclinic boxes, a box for each frame, and the boxes and units that snapshots, tables and quantities state."""

import h5py
import numpy as np
import pytest
from astropy import units
from astropy.io import fits
from plain_pairs import BINS, EDGES, image_steps

import metrikos
from support import close_pairs, compute, error, value, write_h5

CELLS = {
    "tilted": [[10, 0, 0], [3, 11, 0], [-4, 2.5, 12]],
    "dodecahedron": np.array([[1, 0, 0], [0, 1, 0], [0.5, 0.5, 0.5**0.5]]) * 7.5,
    "slab": [[9, 2, 1], [-3, 10, 2], [0, 0, 0]],
    "plane": [[8, 1], [-3, 9]],
}
TILTED = np.array(CELLS["tilted"])


def by_images(a, b, cell, wa=None, wb=None, order=2, mu_bins=None, pi_edges=None):
    """The histogram over every image. No pair may have two in range."""
    steps = image_steps(a, a if b is None else b, np.array(cell, float))
    wa = np.ones(len(a)) if wa is None else wa
    weights = np.triu(np.outer(wa, wa), 1) if b is None else np.outer(wa, np.ones(len(b)) if wb is None else wb)
    s = np.linalg.norm(steps, order, axis=-1)
    near = (s > 0) & (s < 6)
    steps, s, weights = steps[near], s[near], np.broadcast_to(weights[..., None], near.shape)[near]
    if mu_bins:
        return np.histogram2d(
            s, abs(steps[:, 2]) / s, (EDGES, np.linspace(0, 1, mu_bins + 1)), weights=weights
        )[0]
    if pi_edges:
        return np.histogram2d(np.hypot(*steps.T[:2]), abs(steps[:, 2]), (EDGES, pi_edges), weights=weights)[0]
    return np.histogram(s, EDGES, weights=weights)[0]


@pytest.fixture(params=["best", "simt"])
def _backend(request):
    best = metrikos.available_isas()[0]
    metrikos.use_isa(best if request.param == "best" else "simt")
    yield
    metrikos.use_isa(best)


@pytest.mark.usefixtures("_backend")
@pytest.mark.parametrize("name", CELLS)
def test_a_triclinic_box_counts_the_nearest_images(name, rng):
    cell = np.array(CELLS[name])
    a, b = (rng.random((2, 90, len(cell))) * 5 - 2).astype("f") * np.float32([9, 9, 1][: len(cell)])
    exact_a, exact_b = a.astype(float), b.astype(float)
    assert metrikos.pair_counts(a, EDGES, box=cell).tolist() == by_images(exact_a, None, cell).tolist()
    assert metrikos.pair_counts(a, EDGES, b, cell).tolist() == by_images(exact_a, exact_b, cell).tolist()
    sheared = cell + np.outer([0, 17, 0][: len(cell)], cell[0])
    assert metrikos.pair_counts(a, EDGES, box=sheared).tolist() == by_images(exact_a, None, cell).tolist()


@pytest.mark.parametrize(
    "options, plain",
    [({"norm": "l1"}, {"order": 1}), ({"norm": "max"}, {"order": np.inf})]
    + [(bins, bins) for bins in ({"mu_bins": 3}, {"pi_edges": [0, 2, 4.5]})],
)
def test_weights_norms_and_second_axes_in_a_triclinic_box(options, plain, rng):
    a, w = rng.random((100, 3)) * 30, rng.normal(size=100)
    got = metrikos.pair_counts(a, EDGES, box=TILTED, weights=w, **options)
    np.testing.assert_allclose(got, by_images(a, None, TILTED, w, **plain), atol=1e-11)


def test_randoms_and_a_jackknife_in_a_triclinic_box_on_several_ranks(rng):
    d, r = rng.random((80, 3)) @ TILTED, rng.random((120, 3)) @ TILTED
    labels = np.arange(120) % 3

    def xi(d, r):
        dd, rr = (by_images(x, None, TILTED) / (len(x) * (len(x) - 1) / 2) for x in (d, r))
        return (dd - 2 * by_images(d, r, TILTED) / len(d) / len(r) + rr) / rr

    write_h5("a.h5", d=d, r=r, ld=labels[:80], lr=labels)
    words = "a.h5:/d", BINS, "--box=" + ",".join(map(str, TILTED.flat)), "--randoms=a.h5:/r"
    got = compute("pair-counts", *words, "--regions=a.h5:/ld", "--regions=a.h5:/lr", ranks=3)
    samples = [xi(d[labels[:80] != k], r[labels != k]) for k in range(3)]
    np.testing.assert_allclose(got["xi"], xi(d, r), 1e-10)
    np.testing.assert_allclose(got["covariance"], 2 * np.cov(np.transpose(samples), bias=True), 1e-9)


def test_lengths_and_angles(rng):
    a, lengths = rng.random((100, 3)) * 9, np.linalg.norm(TILTED, axis=1)
    unit = TILTED / lengths[:, None]
    angles = np.degrees(np.arccos([unit[1] @ unit[2], unit[0] @ unit[2], unit[0] @ unit[1]]))
    even = 100 * 99 / 2 * 4 / 3 * np.pi * np.diff(np.power(EDGES, 3)) / np.linalg.det(TILTED)
    got = metrikos.correlation(a, EDGES, box=[*lengths, *angles]).xi
    np.testing.assert_allclose(got, by_images(a, None, TILTED) / even - 1, 1e-10)


def test_a_tilt_of_rounding_size_is_a_right_angle():
    grid = np.indices((8, 8, 8)).reshape(3, -1).T * 1.0
    rounded = 8 * (np.eye(3) + np.tril(np.full((3, 3), np.cos(np.float32(np.pi / 2))), -1))
    assert metrikos.pair_counts(grid, [0, 1, 1.1], box=rounded).tolist() == [0, 3 * 512]


@pytest.mark.usefixtures("_backend")
@pytest.mark.parametrize(
    "boxes",
    [[[8], [9], [10]], [8, 9, 10, 11], [[8, 9, 10], [8.5, 9, 10], [9, 9, 9]], [TILTED, TILTED, np.eye(3) * 8]],
    ids=["cubes", "list", "sides", "matrices"],
)
def test_a_box_for_each_frame(boxes, rng):
    frames, w = rng.random((len(boxes), 60, 3)) * 8, rng.random(60)
    pairs = list(zip(frames, boxes, strict=True))
    summed = sum(metrikos.pair_counts(x, EDGES, box=box) for x, box in pairs)
    mean = np.mean([metrikos.correlation(x, EDGES, box=box, weights=w).xi for x, box in pairs], axis=0)
    assert metrikos.pair_counts(frames, EDGES, box=boxes).tolist() == summed.tolist()
    np.testing.assert_allclose(metrikos.correlation(frames, EDGES, box=boxes, weights=w).xi, mean, atol=1e-13)


@pytest.mark.parametrize("box", [TILTED, [[8, 9, 10]], [8, 8, 8]])
def test_one_box_for_three_frames(box, rng):
    frames = rng.random((3, 60, 3)) * 8
    summed = sum(metrikos.pair_counts(x, EDGES, box=box) for x in frames)
    assert metrikos.pair_counts(frames, EDGES, box=box).tolist() == summed.tolist()


@pytest.mark.parametrize(
    "box, words",
    [
        ([8, 9, 10], "1 x 3 for one box, or 3 x 1"),
        (np.ones((2, 3)), "each of the 3 frames"),
        ([[9, 0, 0], [0, 9, 0], [9, 9, 0]], "no volume"),
        ([[9, 0, 0], [7, 5, 0], [0, 0, 9]], "past half the box"),
        ([[9, 0, 0], [np.nan, 9, 0], [0, 0, 9]], "must be finite"),
        ([9, 9, 9, 30, 30, 120], "three angles"),
    ],
)
def test_bad_boxes(box, words):
    with pytest.raises(ValueError, match=words):
        metrikos.pair_counts(np.ones((3, 4, 3)), EDGES, box=box)


def test_quantities_are_converted(rng):
    a, b = rng.random((2, 200, 3)) * 8
    wanted = metrikos.pair_counts(a, EDGES, b, 8, pi_edges=[0, 1, 3])
    kpc = 1000 * units.kpc
    got = metrikos.pair_counts(a * units.Mpc, EDGES * kpc, b * kpc, [8 * kpc] * 3, pi_edges=[0, 1, 3])
    assert got.tolist() == wanted.tolist()
    angles = np.radians(a[:, :2]) * units.rad
    got = metrikos.pair_counts(angles, np.multiply(EDGES, 60) * units.arcmin, b[:, :2], sky=True)
    assert got.tolist() == metrikos.pair_counts(a[:, :2], EDGES, b[:, :2], sky=True).tolist()
    for points, edges, sky, words in [
        (a, EDGES * kpc, False, "points has no unit"),
        (a * units.Mpc, EDGES * units.s, False, "edges is in s"),
        (a * units.deg, EDGES, True, "no one unit"),
        (a[:, :2], EDGES * kpc, True, "does not convert to deg"),
    ]:
        with pytest.raises(ValueError, match=words):
            metrikos.pair_counts(points, edges, sky=sky)


def write_snapshot(name, points, **groups):
    with h5py.File(name, "w") as file:
        file["PartType1/Coordinates"] = points
        for group, attributes in groups.items():
            file.create_group(group).attrs.update(attributes)


PERIODIC = {"InitialConditions:periodic": np.bytes_("1")}


@pytest.mark.parametrize(
    "groups, flags, sides",
    [
        ({}, [], [1e9] * 3),
        ({"Parameters": PERIODIC}, [], [16] * 3),
        ({"Parameters": PERIODIC}, ["--box=none"], [1e9] * 3),
        ({"Header": {"BoxSize": [16, 16, 1], "Dimension": [2]}}, ["--box=auto"], [16, 16]),
        ({"Config": {"TWODIMS": "", "LONG_X": 0.5, "REFLECTIVE_Y": 1.0}}, ["--box=auto"], [8, 1e9]),
        ({"Config": {"PERIODIC": "", "LONG_Z_BITS": 1.0}}, [], [16, 16, 8]),
    ],
)
def test_the_space_of_a_snapshot(groups, flags, sides, rng):
    a = rng.random((200, 3)) * 16
    write_snapshot("a.hdf5", a, **{"Header": {"BoxSize": 16}} | groups)
    assert value("pair-counts", "a.hdf5", BINS, *flags) == close_pairs(
        a[:, : len(sides)], EDGES, np.array(sides)
    )


def test_boxes_that_contradict_each_other(rng):
    a = rng.random((50, 3)) * 8
    write_snapshot("s.0.hdf5", a, Header={"BoxSize": 8})
    write_snapshot("s.1.hdf5", a * 1000, Header={"BoxSize": 8000})
    write_snapshot("open.hdf5", a, Header={"BoxSize": 8}, RuntimePars={"PeriodicBoundariesOn": 0})
    for arguments, words in [
        ("s.1.hdf5 --box=8", "states the box 8000,8000,8000"),
        ("s.0.hdf5 --randoms=s.1.hdf5 --box=auto", "states 8000,8000,8000"),
        ("s.*.hdf5 --box=auto", "not pieces of one snapshot"),
        ("open.hdf5 --box=auto", "not periodic"),
    ]:
        assert words in error("compute", "pair-counts", BINS, *arguments.split())
    for name, scale, centimetres in (("s.0.hdf5", 1, 3.08567758e24), ("s.1.hdf5", 1000, 3.086e21)):
        write_snapshot(
            name, a * scale, Header={"BoxSize": 8 * scale}, Units={"Unit length in cgs (U_L)": centimetres}
        )
    assert value("pair-counts", "s.0.hdf5", "s.1.hdf5", BINS, "--box=auto") == [
        2 * count for count in close_pairs(a, EDGES, 8)
    ]


def write_table(name, header=None, **columns):
    made = [fits.Column(key, "D", unit, array=values) for key, (values, unit) in columns.items()]
    fits.BinTableHDU.from_columns(made, fits.Header(header or {})).writeto(name, overwrite=True)


def test_the_units_of_fits_columns(rng):
    ra, dec, far = (rng.random((300, 3)) * (20, 20, 5) + (0, 0, 20)).T
    write_table("a.fits", ra=(ra / 15, "hourangle"), dec=(np.radians(dec), "rad"), dist=(far, "Mpc/h"))
    write_table("b.fits", ra=(ra, "Degrees"), dec=(dec * 3600, "arcsec"), dist=(far * 1e3, "h^-1 kpc"))
    wanted = 2 * metrikos.pair_counts(np.c_[ra, dec, far], EDGES, sky=True)
    assert value("pair-counts", "a.fits", "b.fits", "--sky", BINS) == wanted.tolist()
    assert "must agree" in error("compute", "pair-counts", "?.fits", "--sky", BINS)
    plain = {"ra": (ra, None), "dec": (dec, None), "dist": (far, None)}
    write_table("a.fits", {"RADESYS": "ICRS"}, **plain | {"dist": (far, "Mpc/h")})
    for header, columns, words in [
        ({}, {"ra": (ra, "pixel")}, "'pixel', which does not convert"),
        ({}, {"dist": (far, "Mpc")}, "'Mpc', which does not convert"),
        ({}, {"dist": (far, "mas")}, "not a unit of distance"),
        ({"EQUINOX": 1950.0}, {}, "FK4 of 1950"),
    ]:
        write_table("b.fits", header, **plain | columns)
        assert words in error("compute", "pair-counts", "a.fits", "b.fits", "--sky", BINS)


def test_tdim_gives_a_cell_its_shape(rng):
    cells = rng.random((4, 2, 3))
    fits.BinTableHDU.from_columns([fits.Column("p", "6D", dim="(3,2)", array=cells)]).writeto("a.fits")
    got = value("entropy", "a.fits:p", "--axis=2")
    np.testing.assert_allclose(np.reshape(got, (4, 2)), metrikos.entropy(cells, axis=2))

"""What the names of a table's columns and rows say, and its markers of missing numbers, in any format."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from scipy import stats

from support import close_pairs, error, value, write_h5

pytestmark = pytest.mark.sanitize
EDGES = [0, 0.3, 0.6, 2]
COUNTS = pd.DataFrame({"no": [84, 30, 51, 7], "yes": [17, 39, 75, 2]}, pd.Index(list("abcd"), name="kind"))


def in_each_format(frame):
    """The inputs, each with a colon for its columns."""
    records = frame.to_records(index=False)
    frame.to_csv("a.csv", index=False)
    np.save("a.npy", records)
    write_h5("a.h5", table=records)
    fits.BinTableHDU(records).writeto("a.fits")
    return ["a.csv:", "a.npy:", "a.h5:/table:", "a.fits:"]


@pytest.mark.parametrize(
    "header, axes",
    [("id,x,y", [1, 2]), ("z,Y,x", [2, 1, 0]), ("pos_x,pos_y,pos_z", [0, 1, 2]), ("Y [m],type,X [m]", [2, 0])],
)
def test_points_are_found_by_name(rng, header, axes):
    table = rng.random((30, 3))
    box = [4, 5, 6][: len(axes)]
    table[:, axes] *= box
    np.savetxt("a.csv", table, delimiter=",", header=header, comments="")
    got = value("pair-counts", "a.csv", "--edges=0,0.3,0.6,2", "--box=" + ",".join(map(str, box)))
    assert got == close_pairs(table[:, axes], EDGES, np.array(box))


@pytest.mark.parametrize("header", ["a,b,c", "x,y,height", "vx,vy,vz", "lon,lat", "id,x,z"])
def test_other_names_are_not_taken_for_points(header):
    Path("a.csv").write_text(header + ("\n" + ",".join("123"[: header.count(",") + 1])) * 2)
    assert "choose as a.csv:COLUMN" in error("compute", "pair-counts", "a.csv", "--edges=0,1")


def test_a_redshift_is_no_distance(rng):
    frame = pd.DataFrame(rng.random((5, 4)), columns=["RA", "DEC", "Z_spec", "dist_z"])
    for table in in_each_format(frame):
        assert "redshift" in error("compute", "pair-counts", table + "RA,DEC,Z_spec", "--sky", "--edges=0,1")
    assert "redshift" in error("compute", "pair-counts", "a.csv:1,2,3", "--sky", "--edges=0,1")
    assert "RA first" in error("compute", "pair-counts", "a.csv:dec,ra", "--sky", "--edges=0,1")
    assert value("pair-counts", "a.csv:1,2,4", "--sky", "--edges=0,9") == [10]


def test_a_first_column_of_words_labels_the_rows():
    COUNTS.to_csv("a.csv")
    assert value("entropy", "a.csv", "--axis=1") == pytest.approx(stats.entropy(COUNTS, axis=1), rel=1e-12)
    COUNTS.assign(remark="fine").to_csv("a.csv")
    assert "name the others" in error("compute", "entropy", "a.csv", "--axis=1")


@pytest.mark.parametrize("place, label", [(0, "All ages"), (2, "GRAND TOTAL"), (4, "Summe:")])
def test_a_row_of_totals_wherever_it_stands(place, label):
    total = COUNTS.sum().to_frame(label).T
    pd.concat([COUNTS[:place], total, COUNTS[place:]]).assign(rate=0.5).to_csv("a.csv")
    for columns in ("", ":yes"):
        message = error("compute", "entropy", "a.csv" + columns, "--axis=0")
        assert f"line {place + 2}: the row '{label}' is the sum" in message


@pytest.mark.parametrize("end, words", [("", "line 4: the row 'Subtotal' and"), ("Total,15\n", "line 8")])
def test_subtotals(end, words):
    Path("a.csv").write_text("k,n\na,1\nb,2\nSubtotal,3\nc,4\nd,8\nSubtotal,12\n" + end)
    assert words in error("compute", "entropy", "a.csv:n")


def test_a_name_alone_is_no_total():
    Path("a.csv").write_text("group,total,valid\n" + "ALL,100,99\nAML,100,99\n" * 4)
    assert value("entropy", "a.csv", "--axis=0", "--base=2") == pytest.approx([3, 3])


def test_totals_in_a_table_that_ranks_share(rng):
    frame = pd.DataFrame(rng.integers(1, 999, (40_000, 2)), [f"w{k}" for k in range(40_000)], ["a", "b"])
    frame.assign(total=frame.a + frame.b).to_csv("a.csv")
    assert "the column 'total'" in error("compute", "mutual-information", "a.csv", ranks=2)
    pd.concat([frame[:30_000], frame.sum().to_frame("All").T, frame[30_000:]]).to_csv("a.csv")
    assert "line 30002: the row 'All'" in error("compute", "entropy", "a.csv:b", ranks=2)


def test_a_column_of_totals_wherever_it_stands():
    frame = COUNTS.assign(Row_Total=COUNTS.sum(axis=1), total_area=[3, 1, 4, 1])
    for table in in_each_format(frame):
        assert "'Row_Total' is the sum" in error("compute", "mutual-information", table + "no,Row_Total,yes")
    assert value("mutual-information", "a.csv:no,total_area,yes") > 0
    assert value("entropy", "a.csv:row_total") == pytest.approx(stats.entropy(frame.Row_Total), rel=1e-12)


def test_markers_that_are_numbers():
    for table in in_each_format(pd.DataFrame({"n": np.float32([1, -99.9, 1, 2]), "m": 0})):
        assert value("entropy", table + "n", "--missing=-99.9", "--nan=omit", "--base=2") == pytest.approx(1.5)
    assert "-99.9 is at index 1" in error("compute", "entropy", "a.npy:n", "--missing=-99.9")


def test_markers_that_are_words():
    Path("a.csv").write_text("a,gap\nb,1\nc,?\nd,1\ne,\nf,2\n")
    assert value("entropy", "a.csv:2", "--missing=gap,?", "--nan=omit", "--base=2") == 1.5
    Path("a.csv").write_text("a,-\nb,1\nc,NA\n")
    assert "line 1, column 2: '-'" in error("compute", "entropy", "a.csv:2", "--nan=omit")
    assert "line 3, column 2: 'NA'" in error("compute", "entropy", "a.csv:2", "--nan=omit", "--missing=-")

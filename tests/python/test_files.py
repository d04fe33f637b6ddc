"""Files as other programs and people write them."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy import stats

from support import error, run, value, write_h5

pytestmark = pytest.mark.sanitize
COUNTS = np.arange(1, 101)
WANTED = pytest.approx(stats.entropy(COUNTS), rel=1e-6)


@pytest.mark.parametrize(
    "options",
    [
        *({"dtype": dtype} for dtype in ("u1", ">i2", "<u4", ">i8", "f2", ">f4", ">f8", np.longdouble)),
        *(
            {"dtype": "f8", "chunks": (32,), "compression": kind, "shuffle": True}
            for kind in ("gzip", "lzf", "szip")
        ),
    ],
    ids=str,
)
def test_hdf5_storage(options):
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("p", data=COUNTS, **options)
    assert value("entropy", "a.h5") == WANTED


def test_links_fields_and_listing():
    table = np.rec.fromarrays([COUNTS, COUNTS.astype("S4")], names="count,name")
    write_h5("a.h5", table=table, soft=h5py.SoftLink("/table"))
    write_h5("b.h5", far=h5py.ExternalLink("a.h5", "/table"))
    assert value("entropy", "a.h5:/soft:count") == value("entropy", "b.h5:/far:count") == WANTED
    assert value("jaro", "a.h5:/table:name")[0][:2] == [1, 0]
    assert ":count" in run("info", "a.h5").stdout


def test_netcdf_packing_and_fill_values():
    with h5py.File("a.nc", "w") as file:
        file["p"], file["gap"] = np.int16(2 * (COUNTS - 10)), np.int16([1, 2, -999])
        file["p"].attrs.update(scale_factor=0.5, add_offset=10.0)
        file["gap"].attrs["_FillValue"] = np.int16(-999)
    assert value("entropy", "a.nc:/p") == WANTED
    assert "_FillValue" in error("compute", "entropy", "a.nc:/gap")


def test_a_missing_filter_and_a_cut_file_are_named():
    with h5py.File("a.h5", "w") as file:
        file.create_dataset(
            "p", (4,), "f8", chunks=(4,), compression=32015, allow_unknown_filter=True
        ).id.write_direct_chunk((0,), b"x" * 9)
    assert "filter" in error("compute", "entropy", "a.h5:/p")
    write_h5("b.h5", p=np.ones(9000))
    os.truncate("b.h5", 9000)
    assert "b.h5" in error("compute", "entropy", "b.h5:/p")


@pytest.mark.parametrize(
    "text",
    [
        "id,weight\n1,1.5\n2,2\n3,40\n",
        "\ufeffID,Weight\r\n1,1.5\r\n2,2\r\n3,40\r\n\r\n",
        "id;weight\n1;1,5\n2;2\n3;40\n",
        "word,weight\nsum,1.5\nthe,2\ntotal,40\n",
        "id\tweight\n1\t+1.5\n2\t2.\n3\t4E1",
        "# id   weight\n  1    1.5\n  2    2\n# a remark\n  3   40\n",
        'Survey of 2020\n\n"id","weight"\n"1"," 1.5 "\n,\n2,2\n3,40\n',
    ],
)
def test_tables_as_people_save_them(text):
    Path("a.csv").write_bytes(text.encode())
    assert value("entropy", "a.csv:weight") == pytest.approx(stats.entropy([1.5, 2, 40]), rel=1e-12)


@pytest.mark.parametrize(
    "text, words",
    [
        (b"id,weight\n1,2\n2,\n", "line 3"),
        (b"id,weight\n1,2\n2,n/a\n", "n/a"),
        (b"id,weight\n1,2\n\xe9,3\n", "UTF-8"),
        (b"id,mass\n1,2\n", "mass"),
        (b"id;weight\n1;1,500\n2;2.500\n", "--decimal"),
        (b"id,weight\n1,1.5\n2,2\nTotal,3.5\n", "line 4: the row 'Total' is the sum"),
        (b"id,name,weight\n1,a,0.33\n2,b,0.66\n,SUM:,1\n", "is the sum"),
        (b"", "a.csv is empty"),
    ],
)
def test_a_bad_table_is_never_guessed_at(text, words):
    Path("a.csv").write_bytes(text)
    assert words in error("compute", "entropy", "a.csv:weight")


def test_outputs_replace_nothing_unasked():
    write_h5("a.h5", p=COUNTS)
    Path("b.csv").write_text("kept")
    assert "--force" in error("compute", "entropy", "a.h5", "--out=b.csv")
    assert "is an input" in error("compute", "entropy", "a.h5", "--out=./a.h5", "--force")
    assert Path("b.csv").read_text() == "kept"
    run("compute", "entropy", "a.h5", "--out=b.csv", "--force")
    assert float(Path("b.csv").read_text().split()[1]) == WANTED


def test_a_dataset_past_memory_is_refused():
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("points", (2**40, 3), "f8", chunks=(1024, 3))
    assert "memory" in error("compute", "pair-counts", "a.h5", "--edges=0,1")

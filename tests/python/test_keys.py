"""The keys of --id and --block."""

import re
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from astropy.io import fits

from support import error, run, value, value_and_notes, write_h5

pytestmark = pytest.mark.sanitize


def pairs(*arguments, **options):
    return [row[:2] for row in value("osa", *arguments, **options)]


def table(name, header, *rows):
    Path(name).write_text(f"name,{header}\n" + "".join(f"a,{row}\n" for row in rows))
    return name + ":name"


def test_ids_come_out_as_they_went_in():
    ids = [
        " 007 ",
        "-5",
        "+1.5e3",
        "NA",
        "=1+1",
        "'=1+1",
        "''-5",
        "'t Hooft",
        "-5+A1",
        " @x",
        "\tx",
        "-",
        "1.0",
    ]
    people = table("a.csv", "id", *(f'"{text}"' for text in ids))
    assert [row[3] for row in value("osa", people, "--id=id", "--top-k=1")] == ids
    run("compute", "osa", people, "--id=id", "--top-k=1", "--out=m.csv")
    written = list(pd.read_csv("m.csv", dtype=str, keep_default_na=False).a_id)
    assert [text for text in ids if text in written[:4] + written[7:8]] == [*ids[:4], "'t Hooft"]
    assert not any(text.lstrip()[0] in "=+-@" for text in written[3:])
    assert [re.sub(r"^'(?='*([\t\r]|[ \t\r\n]*[-=+@]))", "", cell) for cell in written] == ids


@pytest.mark.parametrize("kind, large", [(">i8", -(2**63) + 5), ("<u8", 2**64 - 2)])
def test_keys_of_64_bits(kind, large):
    keys = np.array([large, large + 1, large, 7], kind)
    records = np.rec.fromarrays([[b"a"] * 4, keys], names="name,key")
    np.save("a.npy", records)
    write_h5("a.h5", text=records.name, key=keys, table=records)
    fits.BinTableHDU(records.copy()).writeto("a.fits")
    for names in ("a.npy:name", "a.h5:/text", "a.h5:/table:name", "a.fits:name"):
        assert value("osa", names, "--block=key", "--id=key") == [[0, 2, 1, str(large), str(large)]]


def test_a_whole_number_meets_itself_however_it_is_written():
    a = table("a.csv", "zip", "40210", "007", "1.5", "1")
    b = table("b.csv", "zip", "40210.0", "4.021e+04", '"40210,00"', "7", "1.50", '"1,000"')
    assert pairs(a, b, "--block=zip") == [[0, 0], [0, 1], [0, 2]]
    write_h5("b.h5", text=[b"a"] * 2, zip=np.float32([np.nan, 40210]))
    assert pairs(a, "b.h5:/text", "--block=zip") == [[0, 1]]


def test_a_missing_key_is_in_no_block():
    people = table("a.csv", "zone", "#N/A", "#N/A", "NA", "NA", '"NA"', '"NA"', "", '" "')
    assert pairs(people, "--block=zone") == [[4, 5]]
    assert len(pairs(people, "--block=zone", "--missing=none")) == 1 + 6
    write_h5("a.h5", text=[b"NA"] * 4, zone=[b"null", b"null", b"x", b"x"], code=[-1, -1, 3, 3])
    with h5py.File("a.h5", "a") as file:
        file["code"].attrs["_FillValue"] = -1
    assert pairs("a.h5:/text", "--block=zone") == pairs("a.h5:/text", "--block=code") == [[2, 3]]


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_key_of_several_columns(ranks):
    a = table("a.csv", "born,ward", "1,1É", "11,É", "1.0,1é", "2,1É", "2,", "2,")
    b = table("b.csv", "area,born", "É,11", "É,1")
    assert pairs("--block", "born", "--block", "ward", a, "--fold", ranks=ranks) == [[0, 2]]
    assert pairs(a, b, "--block=born", "--block=ward,area", ranks=ranks) == [[1, 0]]


def test_inputs_that_share_no_key():
    a, b = table("a.csv", "born,ward", "1961,East"), table("b.csv", "born,ward", "1970,East")
    found, notes = value_and_notes("osa", a, b, "--block=born")
    assert found == [] and "share no key" in notes
    assert "give --block born --block ward" in error("compute", "osa", a, b, "--block=born,ward")
    assert "repeat it" in error("compute", "osa", a, "--block=born,ward")
    assert pairs(a, table("b.csv", "born,ward", "5,1961"), "--block=born,ward") == [[0, 0]]

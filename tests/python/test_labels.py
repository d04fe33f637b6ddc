"""The entropy and the mutual information of labels."""

import math
from collections import Counter
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import metrikos
from support import error, value


def entropy(labels):
    return -math.fsum(n / len(labels) * math.log(n / len(labels)) for n in Counter(labels).values())


def information(x, y):
    return entropy(x) + entropy(y) - entropy(list(zip(x, y, strict=True)))


@pytest.fixture
def columns(rng):
    x = rng.integers(0, 5, 500)
    return np.array(["ant", "bee", "007", "7", "é"])[x].tolist(), (x // 2 + rng.integers(0, 2, 500)).tolist()


@pytest.mark.parametrize(
    "kind",
    [
        list,
        np.array,
        pd.Series,
        pd.Categorical,
        lambda cells: pd.Series(cells).convert_dtypes(dtype_backend="pyarrow"),
        lambda cells: pa.chunked_array([cells[:99], cells[99:]]),
        lambda cells: pa.chunked_array([pa.array(part).dictionary_encode() for part in (cells[:2], cells[2:])]),
    ],
)
def test_python_takes_any_column_with_gaps(columns, kind):
    x, y = columns
    assert metrikos.entropy(kind(x), base=2, labels=True) == pytest.approx(entropy(x) / math.log(2), 1e-14)
    assert metrikos.mutual_information((kind(x), kind(y)), labels=True) == pytest.approx(
        information(x, y), 1e-12
    )
    gaps = kind([*x, None, "ant"]), kind([*y, 1, None])
    assert metrikos.mutual_information(gaps, labels=True, nan_policy="omit") == pytest.approx(
        information(x, y), 1e-12
    )
    assert np.isnan(metrikos.mutual_information(gaps, labels=True, nan_policy="propagate"))
    with pytest.raises(ValueError, match="x has a missing label at index 500"):
        metrikos.mutual_information(gaps, labels=True)


def test_python_numbers_and_refusals(rng):
    wide = 2**62 + rng.permutation(100_000)
    assert metrikos.mutual_information((wide, wide[::-1] // 2), labels=True) == pytest.approx(
        math.log(50_000), 1e-12
    )
    for two in (np.array([0.0, -0.0, 1, 1]), wide[:2].astype(">i8"), np.ma.array([3, 4, 5], mask=[0, 0, 1])):
        assert metrikos.entropy(two, base=2, labels=True, nan_policy="omit") == 1
    for arguments, options in (
        ([[1], [1]], {}),
        ([[]], {}),
        ([np.eye(2)], {}),
        ([[1]], {"log": True}),
        (["ab"], {}),
    ):
        with pytest.raises(ValueError):
            metrikos.entropy(*arguments, labels=True, **options)
    with pytest.raises(ValueError, match="shapes differ"):
        metrikos.mutual_information(([1, 2], [1]), labels=True)


def test_files_and_ranks_give_the_same_bits(rng):
    x = rng.integers(0, 9000, 30_000)
    table = pd.DataFrame({"x": [f"cell {k}" for k in x], "y": x // 3 + rng.integers(0, 2, len(x))})
    table.astype({"y": float}).to_csv("t.csv", index=False)
    table.astype({"x": "category"}).to_parquet("t.parquet")
    with h5py.File("t.h5ad", "w") as file:
        codes, categories = table.x.factorize()
        file["obs/x/codes"], file["obs/x/categories"], file["obs/y"] = codes, list(categories), table.y
        file["obs/x"].attrs["encoding-type"] = "categorical"
    found = {
        value("mutual-information", f"{file}x", f"{file}y", "--labels", ranks=ranks)
        for file, ranks in (("t.csv:", 1), ("t.csv:", 3), ("t.parquet:", 1), ("t.h5ad:/obs/", 2))
    }
    assert len(found) == 1 and found.pop() == pytest.approx(information(table.x, table.y), 1e-12)


def test_lists_and_missing_cells():
    Path("x.txt").write_text("red fox\nNA\nred fox\n\nowl\nowl\n")
    Path("y.csv").write_text("guess\n1\n1\n1.0\n2\n2\n2\n")
    both = ["mutual-information", "x.txt", "y.csv", "--labels", "--base=2"]
    assert "x.txt has a missing label at index 1" in error("compute", *both)
    assert value(*both, "--nan=omit") == pytest.approx(1, 1e-15)
    kept = value("entropy", "x.txt", "--labels", "--nan=omit", "--missing=none")
    assert kept == pytest.approx(entropy("aabcc"), 1e-15)
    assert value("entropy", "x.txt", "--labels", "--where=y.csv:guess=1", "--missing=none") == pytest.approx(
        entropy("aab")
    )
    assert "not for kl" in error("compute", "kl", *both[1:])
    assert "two inputs" in error("compute", "mutual-information", "y.csv", "--labels")

import json
import math

import h5py
import numpy as np
import pytest
from scipy import stats

from support import compute, error, peak_megabytes, run, value, write_h5


@pytest.mark.parametrize("size", [2, 100_003])
def test_the_bits_do_not_depend_on_ranks_or_threads(rng, size):
    p, q = rng.random((2, size))
    write_h5("a.h5", p=p, q=q)
    values = {value("kl", "a.h5:/p", "a.h5:/q", ranks=ranks) for ranks in (1, 2, 3)}
    values |= {value("kl", "a.h5:/p", "a.h5:/q", env={"OMP_NUM_THREADS": threads}) for threads in "13"}
    assert list(values) == [pytest.approx(stats.entropy(p, q), rel=1e-10)]


@pytest.mark.parametrize("axis, ranks", [(0, 1), (1, 3), (2, 2)])
def test_an_axis_reaches_json_and_hdf5(rng, axis, ranks):
    p = rng.random((7, 50, 11))
    write_h5("a.h5", p=p)
    listed = value("entropy", "a.h5", f"--axis={axis}", ranks=ranks)
    assert listed == pytest.approx(stats.entropy(p, axis=axis), rel=1e-12)
    assert "value" not in compute("entropy", "a.h5", f"--axis={axis}", "--out=b.h5", ranks=ranks)
    assert h5py.File("b.h5")["value"][:].tolist() == listed


def test_past_two_to_the_31_in_bounded_memory():
    size = 2**31 + 2**20
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("p", (size,), "f4", chunks=(2**18,), fillvalue=1)[-1] = size
    megabytes, printed = peak_megabytes("compute", "entropy", "a.h5", "--json")
    total = 2 * size - 1
    assert json.loads(printed)["value"] == pytest.approx(
        math.log(total) - size / total * math.log(size), rel=1e-5
    )
    assert megabytes < 256


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize(
    "arguments, words",
    [
        (["entropy", "none.h5:/p"], "none.h5"),
        (["entropy", "a.h5:/r"], "/short"),
        (["entropy", "a.h5:/bad"], "NaN at index 29999"),
        (["kl", "a.h5:/p", "a.h5:/short"], "shapes differ"),
        (["entropy", "a.h5:/p", "--out=no/folder/b.h5"], "cannot write"),
        (["hellinger", "a.h5:/p", "a.h5:/p", "--base=2"], "base"),
    ],
)
def test_bad_input_ends_every_rank_with_one_message(arguments, words, ranks):
    write_h5("a.h5", p=np.ones(30000), short=[1, 2], bad=np.r_[np.ones(29999), np.nan])
    assert words in error("compute", *arguments, ranks=ranks)


@pytest.mark.parametrize("kind", ["distributions", "strings", "points"])
def test_generated_data_depends_on_the_seed_alone(kind):
    for name, seed, ranks in (("a", 5, 1), ("b", 5, 3), ("c", 6, 1)):
        run("generate", kind, "--size=1001", f"--seed={seed}", f"--out={name}.h5", ranks=ranks)
    first = {"distributions": "q", "strings": "names", "points": "points"}[kind]
    a, b, c = (h5py.File(f"{name}.h5")[first][:] for name in "abc")
    assert len(a) == 1001 and (a == b).all() and (a != c).any()

import json
import math
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy import sparse, stats

import metrikos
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


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_other_axes_broadcast(rng, ranks):
    p, row, column = rng.random((5, 4, 300)), rng.random(300), rng.random((4, 1))
    write_h5("a.h5", p=p, row=row, column=column)
    assert value("kl", "a.h5:/p", "a.h5:/row", "--axis=-1", ranks=ranks) == metrikos.kl(p, row, axis=2).tolist()
    assert value("kl", "a.h5:/column", "a.h5:/p", "--axis=1", ranks=ranks) == pytest.approx(
        stats.entropy(column, p, axis=1), rel=1e-10
    )
    assert "shapes differ" in error("compute", "kl", "a.h5:/p", "a.h5:/column", "--axis=2", ranks=ranks)


@pytest.mark.parametrize("axis", [0, 1])
def test_similar_slices_have_the_same_bits_on_any_ranks(rng, axis):
    p = np.moveaxis(rng.random((4, 9000)), 1, axis)
    write_h5("a.h5", p=p, q=p * (1 + 1e-5 * rng.random(p.shape)))
    values = [value("js", "a.h5:/p", "a.h5:/q", f"--axis={axis}", ranks=ranks) for ranks in (1, 3)]
    assert values[0] == values[1] and 0 < min(values[0]) < 1e-11


@pytest.mark.parametrize("ranks", [1, 3])
def test_logits_gaps_pairs_and_tables(rng, ranks):
    a, b, table = rng.random((70, 30)), rng.random((20, 30)), rng.integers(0, 9, (200, 130))
    gappy = np.where(a < 0.02, np.nan, a)
    write_h5("a.h5", a=a, b=b, logits=np.log(a) - 5000, gappy=gappy, table=table)
    assert value("entropy", "a.h5:/logits", "--log", ranks=ranks) == pytest.approx(
        stats.entropy(a.ravel()), rel=1e-10
    )
    for policy in ("omit", "propagate"):
        got = np.array(value("entropy", "a.h5:/gappy", "--axis=1", f"--nan={policy}", ranks=ranks), float)
        assert got == pytest.approx(stats.entropy(gappy, axis=1, nan_policy=policy), rel=1e-10, nan_ok=True)
    assert (
        value("kl", "a.h5:/a", "a.h5:/b", "--pairwise", ranks=ranks) == metrikos.pairwise("kl", a, b).tolist()
    )
    assert value("js", "a.h5:/a", "--pairwise", ranks=ranks) == metrikos.pairwise("js", a).tolist()
    assert value("mutual-information", "a.h5:/table", "--base=2", ranks=ranks) == metrikos.mutual_information(
        table, 2
    )
    assert "NaN at index" in error("compute", "js", "a.h5:/gappy", "a.h5:/b", "--pairwise", ranks=ranks)
    assert "rows differ in length" in error(
        "compute", "js", "a.h5:/a", "a.h5:/table", "--pairwise", ranks=ranks
    )


@pytest.mark.parametrize("ranks", [1, 3])
def test_nearest_rows_reach_every_output(rng, ranks):
    a, b = rng.random((70, 40), "f"), rng.random((20, 40), "f")
    write_h5("a.h5", a=a, b=b)
    wanted = [
        list(row)
        for row in zip(*(part.tolist() for part in metrikos.nearest("kl", a, b, top_k=3)), strict=True)
    ]
    got = value("kl", "a.h5:/a", "a.h5:/b", "--pairwise", "--top-k=3", ranks=ranks)
    assert got == wanted and type(got[-1][0]) is type(got[-1][1]) is int
    own = np.column_stack(metrikos.nearest("js", a, top_k=2))
    run("compute", "js", "a.h5:/a", "--pairwise", "--top-k=2", "--out=near.h5", ranks=ranks)
    with h5py.File("near.h5") as file:
        assert np.array_equal(file["value"], own)
    lines = run("compute", "js", "a.h5:/a", "--pairwise", "--top-k=2", ranks=ranks).stdout.splitlines()
    assert lines[0] == "i,j,value" and np.array_equal(np.loadtxt(lines[1:], delimiter=","), own)
    assert "requires --pairwise" in error("compute", "kl", "a.h5:/a", "a.h5:/a", "--top-k=2")


def write_sparse(name, **matrices):
    with h5py.File(name, "w") as file:
        for key, matrix in matrices.items():
            group = file.create_group(key)
            group.update({"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr})
            group.attrs.update({"encoding-type": f"{matrix.format}_matrix", "shape": matrix.shape})


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_matrix])
def test_a_sparse_group_gives_what_its_dense_twin_does(rng, kind, ranks):
    p, q = rng.poisson(0.7, (2, 40, 50)).astype("f")
    write_sparse("a.h5ad", X=kind(p), other=sparse.csr_matrix(q))
    write_h5("b.h5", row=q.sum(0))
    p, q = p.astype(float), q.astype(float)
    for words, wanted in [
        (["entropy", "a.h5ad", "--axis=0"], metrikos.entropy(p)),
        (["js", "a.h5ad:/X", "a.h5ad:/other", "--axis=1"], metrikos.js(p, q, axis=1)),
        (["kl", "a.h5ad:/X", "b.h5", "--axis=1"], metrikos.kl(p, q.sum(0), axis=1)),
        (["hellinger", "a.h5ad:/X", "a.h5ad:/other"], metrikos.hellinger(p, q, axis=None)),
        (["js", "a.h5ad:/X", "--pairwise"], metrikos.pairwise("js", p)),
        (["mutual-information", "a.h5ad:/X"], metrikos.mutual_information(p)),
    ]:
        assert value(*words, ranks=ranks) == pytest.approx(wanted, rel=1e-10), words


def test_a_huge_sparse_matrix_costs_only_its_values_and_a_broken_one_is_refused():
    matrix = sparse.csr_matrix((np.ones(4000), np.arange(4000) * 10**6, np.arange(0, 4001, 4)), (1000, 10**10))
    write_sparse("a.h5ad", X=matrix)
    assert value("entropy", "a.h5ad:/X", "--axis=1", "--base=2", timeout=60) == pytest.approx([2] * 1000)
    assert value("hellinger", "a.h5ad:/X", "--pairwise", "--top-k=1")[:2] == [[0, 1, 1], [1, 0, 1]]
    with h5py.File("a.h5ad", "r+") as file:
        file["X/data"][6] = -1
    assert "negative weight at index (1, 6000000)" in error("compute", "entropy", "a.h5ad:/X", "--axis=1")
    with h5py.File("a.h5ad", "r+") as file:
        file["X/indices"][6] = -1
    assert "index is outside its shape" in error("compute", "entropy", "a.h5ad:/X", "--axis=1")


@pytest.mark.parametrize("weight, word", [(1e-50, "underflows"), (1e50, "overflows")])
def test_f32_says_when_it_cannot_hold_a_weight(weight, word):
    write_h5("a.h5", p=[1.0, 1.0], q=[1, weight])
    done = run("compute", "kl", "a.h5:/p", "a.h5:/q", "--precision=f32")
    assert f"a.h5:/q has a weight that {word} in f32" in done.stderr
    assert float(done.stdout) == pytest.approx(stats.entropy([1, 1], [1, weight]))


def test_a_table_may_have_gaps_and_logits_of_minus_infinity():
    Path("a.csv").write_text("name,count,logit\na,NA,0\nb,1,-inf\nc,,0\nd,1,-Inf\ne,nan,0\nf,2,0\n")
    assert value("entropy", "a.csv:count", "--nan=omit", "--base=2") == 1.5
    assert value("entropy", "a.csv:logit", "--log", "--base=2") == pytest.approx(2, rel=1e-14)
    assert "line 2, column 'count'" in error("compute", "entropy", "a.csv:count")
    assert "'-inf' is not a finite number" in error("compute", "entropy", "a.csv:logit", "--nan=omit")
